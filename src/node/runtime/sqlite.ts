export { runSqlite } from "../../guests/sqlite/workers.ts";
