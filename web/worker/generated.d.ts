// Modules that exist only while the page is built.

/** What wasm-bindgen makes of web/src/bin/engine.rs. */
declare module "generated:bindings" {
  export default function start(from: { module_or_path: Uint8Array | URL }): Promise<{ memory: { buffer: ArrayBuffer } }>;
  export function greeting(): string[];
  export function carry_out(job: string): string[];
  export function opening_job(): string;
  export function compile(request: string): string;
  export function check(request: string, assembly?: string): string;
  export function rules(): string;
  export function presets(): string;
}

/** Those of the engine's two parts. */
declare module "generated:addresses" {
  const addresses: string[];
  export default addresses;
}
