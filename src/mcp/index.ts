export { type RegisterOptions, registerTools } from "./tools.ts";
