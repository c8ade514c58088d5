import "core-js/modules/web.atob.js";
import "core-js/modules/web.btoa.js";
import "core-js/modules/web.url.js";
import "core-js/modules/web.url.can-parse.js";
import "core-js/modules/web.url.to-json.js";
import "core-js/modules/web.url-search-params.js";
import "core-js/modules/web.dom-exception.constructor.js";
import "core-js/modules/web.structured-clone.js";
import EventEmitter from "events/events.js";
import { Buffer, bytesOf, TextDecoder, TextEncoder } from "./buffer.ts";
import { coded, lacking } from "./errors.ts";
import { elapsed } from "./process.ts";
import { showAs } from "./util.ts";

class Event {
  readonly type: string;
  readonly detail: unknown;
  target: unknown = null;

  constructor(type: string, { detail = null } = {}) {
    this.type = type;
    this.detail = detail;
  }
}

class EventTarget {
  readonly #emitter = new EventEmitter().setMaxListeners(0);

  addEventListener(type: string, listener: () => void, options?: { once?: boolean }): void {
    if (!this.#emitter.listeners(type).includes(listener)) this.#emitter[options?.once ? "once" : "on"](type, listener);
  }

  removeEventListener(type: string, listener: () => void): void {
    this.#emitter.off(type, listener);
  }

  dispatchEvent(event: Event): boolean {
    event.target = this;
    Reflect.get(this as object, `on${event.type}`)?.call(this, event);
    if (this.#emitter.listenerCount(event.type) > 0) this.#emitter.emit(event.type, event);
    return true;
  }
}

class AbortSignal extends EventTarget {
  aborted = false;
  reason: unknown;

  static abort(reason?: unknown): AbortSignal {
    const controller = new AbortController();
    controller.abort(reason);
    return controller.signal;
  }

  static timeout(ms: number): AbortSignal {
    const controller = new AbortController();
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    setTimeout(() => controller.abort(reason), ms).unref();
    return Object.defineProperty(controller.signal, "deadline", { value: elapsed() + ms });
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}

class AbortController {
  readonly signal = new AbortSignal();

  abort(reason: unknown = new DOMException("This operation was aborted", "AbortError")): void {
    if (!this.signal.aborted) Object.assign(this.signal, { aborted: true, reason }).dispatchEvent(new Event("abort"));
  }
}

class Blob {
  readonly size: number;
  readonly type: string;
  readonly #data: Buffer;

  constructor(parts: unknown[] = [], { type = "" } = {}) {
    this.#data = Buffer.concat(parts.map((part) => (part instanceof Blob ? part.#data : bytesOf(part))));
    this.size = this.#data.length;
    this.type = type;
  }

  async text(): Promise<string> {
    return this.#data.toString();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return new Uint8Array(this.#data).buffer;
  }
}

const URL_PARTS = "href origin protocol username password host hostname port pathname search searchParams hash".split(
  " ",
);
showAs(
  URL.prototype,
  (url, inner) => `URL ${inner(Object.fromEntries(URL_PARTS.map((part) => [part, Reflect.get(url, part)])))}`,
);
showAs(URLSearchParams.prototype, (params, inner) => {
  const pairs = [...params].map((pair) => pair.map(inner).join(" => "));
  return `URLSearchParams {${pairs.length > 0 ? ` ${pairs.join(", ")} ` : ""}}`;
});

Object.assign(globalThis, {
  Blob,
  Buffer,
  TextDecoder,
  TextEncoder,
  Event,
  CustomEvent: Event,
  EventTarget,
  AbortController,
  AbortSignal,
  URL: new Proxy(URL, {
    construct(target, args, derived) {
      if (target.canParse(args[0], args[1])) return Reflect.construct(target, args, derived);
      throw Object.assign(coded(new TypeError("Invalid URL"), "ERR_INVALID_URL"), { input: String(args[0]) });
    },
  }),
  performance: {
    now: elapsed,
    get timeOrigin() {
      return Date.now() - elapsed();
    },
  },
});
lacking(globalThis, "", "FormData MessageChannel ReadableStream Request TransformStream WritableStream");
