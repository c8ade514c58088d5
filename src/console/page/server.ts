import type { ConsoleAction, ConsoleEvent } from "../protocol.ts";

function address(path: string): string {
  return `${path}${location.search}`;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Gives the body, or shows what went wrong and gives undefined. */
export async function request(path: string, init?: RequestInit): Promise<string | undefined> {
  try {
    const response = await fetch(address(path), init);
    if (response.ok) return await response.text();
    byId("problem").textContent = `That failed: ${(await response.json()).error.message}.`;
  } catch {
    byId("problem").textContent = "That failed: Nacre cannot be reached.";
  }
}

/** Says whether the server took it. */
export async function send(action: ConsoleAction): Promise<boolean> {
  byId("problem").textContent = "";
  return (await request("/actions", { method: "POST", body: JSON.stringify(action) })) !== undefined;
}

/** Each connection begins with all that the server knows, so `onConnect` should clear the page. */
export function listen(onConnect: () => void, onEvent: (event: ConsoleEvent) => void): void {
  const source = new EventSource(address("/events"));
  const showState = (isLive: boolean): void => {
    byId("connection").textContent = isLive ? "Live" : "Disconnected";
    byId("connection").classList.toggle("live", isLive);
  };
  source.onopen = () => {
    showState(true);
    onConnect();
  };
  source.onerror = () => showState(false);
  source.onmessage = ({ data }: MessageEvent<string>) => {
    for (const event of JSON.parse(data) as ConsoleEvent[]) onEvent(event);
  };
}
