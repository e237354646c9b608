// Runs the engine for the page: the whole of it or the starter, as the worker's name says.
/* global ENGINE_ADDRESS, STARTER_ADDRESS */
import * as whole from "generated:bindings";
import * as starter from "generated:starter";

async function serve() {
  const [engine, address] = self.name === "whole" ? [whole, ENGINE_ADDRESS] : [starter, STARTER_ADDRESS];
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  await engine.default({ module_or_path: new Uint8Array(await response.arrayBuffer()) });
  addEventListener("message", ({ data }) => postMessage(engine.carry_out(data, (part) => postMessage([part]))));
  postMessage(engine.greeting());
}

// A rejected promise would leave the page waiting for ever.
serve().catch(reportError);
