// These packages are copies of Node's own modules, and have their types.

declare module "buffer/index.js" {
  export { Buffer } from "node:buffer";
}
declare module "events/events.js" {
  export { EventEmitter as default } from "node:events";
}
declare module "util/util.js" {
  export { default } from "node:util";
}
declare module "assert/build/assert.js" {
  export { default } from "node:assert";
}
declare module "path-browserify" {
  export { default } from "node:path";
}
declare module "querystring-es3" {
  export { default } from "node:querystring";
}
declare module "string_decoder/lib/string_decoder.js" {
  export { StringDecoder } from "node:string_decoder";
}
declare module "readable-stream" {
  export { default } from "node:stream";
}
declare module "core-js/*";
