// What exists only while the page is built.

/** What wasm-bindgen makes of web/src/bin/engine.rs. */
declare module "generated:bindings" {
  export default function start(from: { module_or_path: Uint8Array | URL }): Promise<unknown>;
  export function greeting(): string[];
  export function carry_out(job: string, post: (message: string) => void): string[];
  export function run_errand(errand: string): string;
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

/** Clang's files, as web/clang.js has packed them. There are none in a page that is built without it. */
declare const CLANG_FILES: { name: string; address: string; bytes: number }[];

declare module "@yowasp/clang" {
  type Tree = { [name: string]: Tree | string | Uint8Array };
  type Options = { stdout?: (bytes: Uint8Array | null) => void; stderr?: (bytes: Uint8Array | null) => void; fetchProgress?: () => void };
  export function runClang(args: string[] | null, files?: Tree, options?: Options): Promise<Tree>;
}
