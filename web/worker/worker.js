// Runs the engine for the page: all of it, or only its first part, as the worker's name says.
import start, { carry_out, greeting } from "generated:bindings";
import addresses from "generated:addresses";

import { joined } from "./parts.js";

/** @param {string} address */
async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function serve() {
  const [first, rest] = await Promise.all(addresses.slice(0, self.name === "whole" ? 2 : 1).map(download));
  await start({ module_or_path: rest ? joined(first, rest) : first });
  addEventListener("message", ({ data }) => postMessage(carry_out(data)));
  postMessage(greeting());
}

// A rejected promise would leave the page waiting for ever.
serve().catch(reportError);
