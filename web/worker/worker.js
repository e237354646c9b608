// Runs the engine for the page: the whole of it or the starter, for jobs or for errands, as the worker's name says.
/* global ENGINE_ADDRESS, STARTER_ADDRESS */
import * as whole from "generated:bindings";
import * as starter from "generated:starter";

async function serve() {
  const [engine, address] = self.name === "starter" ? [starter, STARTER_ADDRESS] : [whole, ENGINE_ADDRESS];
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  await engine.default({ module_or_path: new Uint8Array(await response.arrayBuffer()) });
  const runsErrands = self.name === "errands";
  addEventListener("message", ({ data }) => {
    postMessage(runsErrands ? whole.run_errand(data) : engine.carry_out(data, (part) => postMessage([part])));
  });
  postMessage(runsErrands ? "null" : engine.greeting());
}

// A rejected promise would leave the page waiting for ever.
serve().catch(reportError);
