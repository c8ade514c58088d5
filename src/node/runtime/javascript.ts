export { runNode } from "../../guests/javascript/workers.ts";
