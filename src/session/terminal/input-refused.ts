/** Why a job did not take some input. */
export class InputRefused extends Error {}
