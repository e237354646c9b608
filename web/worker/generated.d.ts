// What exists only while the page is built.

/** What wasm-bindgen makes of web/src/bin/engine.rs. */
declare module "generated:bindings" {
  export default function start(from: { module_or_path: Uint8Array | URL }): Promise<unknown>;
  export function greeting(): string[];
  export function carry_out(job: string, post: (message: string) => void): string[];
  export function compile(request: string): string;
  export function check(request: string, assembly?: string): string;
  export function estimate(request: string, assembly?: string, model?: string): string;
  export function rules(): string;
  export function presets(): string;
}

/** Likewise of web/src/bin/starter.rs. */
declare module "generated:starter" {
  export { default, carry_out, greeting } from "generated:bindings";
}

/** Those of their wasm. */
declare const ENGINE_ADDRESS: string, STARTER_ADDRESS: string;
