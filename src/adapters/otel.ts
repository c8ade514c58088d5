import { type Attributes, type Span, SpanStatusCode, type Tracer, trace } from "@opentelemetry/api";
import type { BashEvent } from "../session/events/events.ts";
import { VERSION } from "../version.ts";

/**
 * Gives an `onEvent` that makes a span of each call, under the span that is active when the call is made. What happens
 * in the call becomes the span's events.
 */
export function otelSpans(tracer: Tracer = trace.getTracer("nacre", VERSION)): (event: BashEvent) => void {
  const open = new Map<string, Span>();
  return (event) => {
    const { time, session, call, ...details } = event;
    const key = `${call} ${session}`;
    if (details.type === "call.start") {
      const attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "bash",
        ...attributesOf({ session, call, ...details }),
      };
      open.set(key, tracer.startSpan("execute_tool bash", { attributes }));
      return;
    }
    const span = open.get(key);
    if (details.type === "changes") {
      for (const change of details.changes) span?.addEvent("nacre.change", attributesOf(change));
    } else if (details.type === "call.end") {
      const { exitCode, status, cwd, reason } = details;
      span?.setAttributes({ "process.exit.code": exitCode, ...attributesOf({ status, cwd }) });
      if (exitCode !== 0) {
        span?.setAttribute("error.type", status === "exited" ? String(exitCode) : status);
        span?.setStatus({ code: SpanStatusCode.ERROR, message: reason ?? `exit code ${exitCode}` });
      }
      span?.end();
      open.delete(key);
    } else {
      span?.addEvent(`nacre.${details.type}`, attributesOf(details));
    }
  };
}

function attributesOf(fields: object): Attributes {
  const entries = Object.entries(fields).filter(([name]) => name !== "type");
  return Object.fromEntries(
    entries.map(([name, value]) => [`nacre.${name.replace(/[A-Z]/g, "_$&").toLowerCase()}`, value]),
  );
}
