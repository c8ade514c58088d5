import type { ConsoleEvent } from "../protocol.ts";
import { Changes } from "./changes.ts";
import { Clients } from "./clients.ts";
import { Questions } from "./questions.ts";
import { Runs } from "./runs.ts";
import { listen, send } from "./server.ts";
import { byId } from "./view.ts";

const changes = new Changes();
const clients: Clients = new Clients(() => changes.follow(clients.chosen, clients.tag(clients.chosen?.id ?? 0)));
const runs = new Runs((client) => clients.tag(client));
const questions = new Questions((client) => clients.tag(client));

function apply(event: ConsoleEvent): void {
  if (event.type === "reset") runs.clear();
  else if (event.type === "output") runs.get(event.key)?.write(event.text);
  else if (event.type === "screen") runs.get(event.key)?.showScreen(event.rows);
  else if (event.type === "forget") runs.forget(event.key);
  else if (event.type === "overview") {
    clients.show(event.clients);
    questions.show(event.questions);
  } else {
    runs.show(event);
    if (event.status !== "running" && event.client === clients.chosen?.id) void changes.refresh();
  }
}

function disconnect(): void {
  runs.disconnect();
  clients.disconnect();
  questions.show([]);
}

function setUpBox(form: HTMLFormElement, input: HTMLTextAreaElement): void {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const script = input.value;
    const client = clients.chosen?.id;
    if (script.trim() === "" || client === undefined) return;
    input.value = "";
    if (!(await send({ kind: "run", client, script }))) input.value ||= script;
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
}

setUpBox(byId("box"), byId("script"));
void listen(apply, disconnect);
