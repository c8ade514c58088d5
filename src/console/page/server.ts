import type { ConsoleAction, ConsoleEvent, News } from "../protocol.ts";
import { byId } from "./view.ts";

const RETRY_MS = 2000;

/** Gives the body. It rejects with words that a person can be shown. */
export async function request(path: string, query: Record<string, string> = {}, init?: RequestInit): Promise<string> {
  const address = `${path}${location.search}&${new URLSearchParams(query)}`;
  const response = await fetch(address, init).catch(() => Promise.reject(new Error("Nacre cannot be reached")));
  if (response.ok) return response.text();
  throw new Error((await response.json()).error.message);
}

export async function post(action: ConsoleAction): Promise<void> {
  await request("/actions", {}, { method: "POST", body: JSON.stringify(action) });
}

/** Says whether the server took it, and shows what went wrong if not. */
export async function send(action: ConsoleAction): Promise<boolean> {
  byId("problem").textContent = "";
  try {
    await post(action);
    return true;
  } catch (error) {
    byId("problem").textContent = `That failed: ${(error as Error).message.replace(/\.$/, "")}.`;
    return false;
  }
}

/** Asks for news for as long as the page is open. */
export async function listen(onEvent: (event: ConsoleEvent) => void, onLost: () => void): Promise<never> {
  let page = crypto.randomUUID();
  for (;;) {
    const news = await request("/events", { page }).then(
      (body): News => JSON.parse(body),
      () => undefined,
    );
    byId("connection").textContent = news ? "Live" : "Disconnected";
    byId("connection").classList.toggle("live", news !== undefined);
    for (const event of news?.events ?? []) onEvent(event);
    if (!news) {
      page = crypto.randomUUID();
      onLost();
    }
    const pauseMs = news?.pauseMs ?? RETRY_MS;
    // A browser slows the timers of a hidden tab, which must still learn of questions at once.
    if (pauseMs > 0) await new Promise((resume) => setTimeout(resume, pauseMs));
  }
}
