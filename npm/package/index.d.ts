// The engine's requests and reports. `whyasm --json` prints the same `Report`, and a permalink holds the same `Request`.

/** Lowers what can be lowered, and says what could not. The same request always gives the same report. */
export function compile(request: Request): Report;
/** Runs each function's IR beside `assembly`, or else beside whyasm's own. */
export function check(request: Request, assembly?: string): Judgement;
/** Estimates the cost of `assembly`, or else of whyasm's own. Without a model, each function gets its processor's nearest. */
export function estimate(request: Request, assembly?: string, model?: string): Estimate;
/** Every built-in rule. */
export function rules(): Rule[];
/** The targets that the page offers. */
export function presets(): Preset[];

export type Language = "ir" | "mir" | "asm";

export interface Request {
  source: string;
  /** Absent, the text tells. */
  language?: Language | null;
  /** The ID of a preset, such as `avx2` or `gfx900`. It overrides what the text says of its target. */
  target?: string | null;
  /** `-mtriple` */
  triple?: string | null;
  /** `-march` */
  arch?: string | null;
  /** `-mcpu` */
  cpu?: string | null;
  /** `-mattr`: `+avx2,-fma`. They change a preset too. */
  features?: string | null;
  /** `-run-pass`, for machine IR. */
  run_pass?: string | null;
  /** The RUN line, from 0, that chooses the target if nothing else does. */
  run_line?: number | null;
  /** x86 has `32-bit`, `darwin`, `pic`, `intel` and `bytes`. */
  options?: Record<string, boolean>;
  /** 0 to 3; absent is 2. At 0 only the required rules run. */
  opt_level?: number | null;
  /** The most registers of one kind that values may take; at least 3. Those that the convention or an instruction names always count. */
  registers?: number | null;
  /** Prove the register allocation. */
  verify?: boolean;
  /** Record decisions and origins. */
  explain?: boolean;
  /** With `explain`, keep only each decision's rule, outcome and reason. */
  brief?: boolean;
  disabled_rules?: string[];
  enabled_rules?: string[];
  /** The text of a rule file. Its rules replace those with the same ID, and the others are tried first. */
  rules?: string | null;
  /** A switch, a RUN line or a rule that does not apply to this text and target gets a note, and not an error. */
  lenient?: boolean;
  /**
   * It implies `explain`. But for an inquiry, only the function that it concerns is lowered. `at` is a byte of an IR
   * instruction. An inquiry's `name` is a mnemonic or a rule's ID, and it is asked of `at`, or `function`, or all.
   */
  question?:
    | { stages: { function: string } }
    | { why_not: { rule: string; at: number } }
    | { inquiry: { name: string; function?: string | null; at?: number | null } }
    | null;
  /** The C that `source` was made of. Links and drafts carry it, and it has no part in the report. */
  program?: Program | null;
}

export interface Program {
  text: string;
  dialect?: "c" | "c++" | "cl";
  /** What follows clang's `-O`. Empty is 2. */
  level?: string;
  /** More of clang's flags, as a shell would split them. */
  flags?: string;
  /** The IR is the reader's to edit, and clang leaves it alone. */
  is_detached?: boolean;
  /** By these two, the page tells whether the IR must be made again. If they are empty, it need not. */
  made_of?: string;
  made_with?: string;
}

export interface Report {
  version: string;
  /** In words: `x86-64 SSE4.1`. */
  target: string;
  family: string;
  /** The flags with which `llc` lowers for the same target. */
  llc_flags: string[];
  features: Feature[];
  options: Feature[];
  language: Language;
  /** The code within the text, if that had to be set apart. Spans still refer to the text as it was given. */
  cleaned_source?: string;
  /** What was taken out of the text to get it: in order, apart, never empty, and at most a line each. */
  set_aside?: Span[];
  /** The flags of each RUN line. */
  run_lines?: string[];
  /** With `explain`, the place in its source of each line of IR that has `!dbg`. The span overlaps the instruction's own. */
  source_lines?: { span: Span; file: string; line: number }[];
  /** Of the files that those name, the one that was compiled. */
  source_file?: string;
  /** Only from `whyasm --json`, for C: the IR that the spans refer to. */
  ir?: string;
  assembly: string;
  comment_mark: string;
  /** Those that were lowered. */
  functions: LoweredFunction[];
  /** Empty without `explain`, as are `decisions`, `rules` and `pictures`. */
  instructions: Instruction[];
  decisions: Decision[];
  rules: Rule[];
  pictures: Picture[];
  /** Indices of the decisions that kept a function from being lowered. */
  refusals: number[];
  /** The answers to a `question`. */
  stages?: Stage[];
  why_not?: WhyNot;
  inquiry?: Inquiry;
  /** In source order. */
  diagnostics: Diagnostic[];
  /** The IDs of presets that get past an error about the target. */
  other_targets?: string[];
  /** The text looks like C or one of its relatives. */
  is_program?: boolean;
  /** The request itself is at fault, and nothing was lowered. */
  bad_request: boolean;
  /** What is wrong with the request's `rules`, and where in them. */
  rule_fault?: { message: string; span: Span };
}

/** Offsets in the text's UTF-8 bytes. */
export interface Span {
  start: number;
  end: number;
}

export interface Diagnostic {
  kind: "syntax" | "invalid" | "unsupported" | "target" | "limit" | "internal" | "note";
  message: string;
  /** The function or global concerned, without its `@`. */
  symbol: string | null;
  span: Span | null;
}

export interface Feature {
  name: string;
  title: string;
  is_on: boolean;
}

export interface LoweredFunction {
  name: string;
  span: Span;
  /** The line of its label in the assembly, from 0. */
  line: number;
  instruction_count: number;
  /** Indices of the decisions that belong to no one instruction. */
  decisions: number[];
  pictures: number[];
}

export interface Instruction {
  /** In the assembly, from 0. */
  line: number;
  /** What the mnemonic does. */
  description: string;
  /** Why it is there: its purpose in this function, and then the reason for its form. At most 240 characters. */
  why: string;
  /** That purpose in a few words. Neighbours that have the same are one run. */
  caption: string;
  origins: Span[];
  /** The index of the decision that made it. */
  made_by: number | null;
  /** Indices of all decisions behind it, in the order they were taken. */
  decisions: number[];
  /** Those that lead from the IR down to this line, in that order, less any that a later one undid. */
  story: number[];
  /** Those that did not fire, where a reader might have expected them to. */
  near_misses: number[];
  picture?: number;
}

/** `off` and `outranked` would have fired, but for their switch or an earlier rule. */
export type Outcome = "fired" | "rejected" | "off" | "outranked";

export interface Decision {
  /** An index into the report's `rules`. */
  rule: number;
  stage: string;
  outcome: Outcome;
  /** For a written rule that fired, this is in the rules' notation. */
  reason: string;
  /** What it says of this function; absent if that is only its rule's `sentence`. */
  said?: string;
  /** In the order they were tried. In a rejection the last one failed. */
  guards: Guard[];
  origins: Span[];
  /** Lines that read like IR and assembly; either may be empty. */
  before: string;
  after: string;
  picture?: number;
}

export interface Guard {
  condition: string;
  passed: boolean;
  values: [name: string, value: string][];
}

export interface Rule {
  id: string;
  stage: string;
  sentence: string;
  /** Its counterpart in LLVM. */
  llvm: string | null;
  /** Where that can be read. */
  llvm_url?: string;
  /** A required rule cannot be switched off. */
  required: boolean;
  on_by_default: boolean;
  /** Both null for a rule that a pass declares. */
  group: string | null;
  source: string | null;
}

export interface Stage {
  name: string;
  sentence: string;
  code: string;
  fired: [rule: string, times: number][];
}

export interface WhyNot {
  reach: "untried" | "unmatched" | { decided: Outcome };
  reason: string;
  guards: Guard[];
  code: string;
}

export interface Inquiry {
  /**
   * The instruction is `present`; the target has `lacked` it; its rules were `stopped`; it has a row but `no_rule`; it is
   * `foreign`, of another family; the name is `unknown`; or it is a `rule`'s.
   */
  standing: "present" | "lacked" | "stopped" | "no_rule" | "foreign" | "unknown" | "rule";
  answer: string;
  /** What the instruction does. */
  description: string;
  /** The IR instruction that it was asked of. */
  at: Span | null;
  /** Indices into `instructions`: where it is, or else another form of it, or else where it is in other code. */
  found: number[];
  /** The rules that can make it, nearest first. Empty if it is there. */
  candidates: Candidate[];
  /** The IDs of the presets on which it is there, or else a feature with which it is. */
  targets: string[];
  feature: string | null;
  /** The text of a rule to start from, which matches the line at `at` if it can. It never fires as it stands. */
  skeleton: string | null;
  /** Names like an unknown one. */
  similar: string[];
}

/** A rule, at the place where it came nearest. */
export interface Candidate extends WhyNot {
  rule: Rule;
  origin: Span | null;
  /** Not null if it builds only this operation, of which another rule makes the instruction. */
  by_way_of: string | null;
}

/** `zeros`, `ones` and the offsets have 64 bits in the JSON text, and JavaScript rounds those past 2^53. */
export type Picture =
  | { lanes: { lane_bits: number; rows: { label: string; lanes: { text: string; from: [row: number, lane: number] | null }[] }[] } }
  | { halves: { label: string; zeros: number; ones: number }[] }
  | { offsets: { own: number; later: number[]; anchor: number | null; reach: [least: number, most: number] } }
  | { registers: { prefix: string; limit: number; values: [name: string, registers: number][] } }
  | { packet: { slots: (string | null)[]; bytes: number; shared_word: { label: string; width: number; value: number }[] } }
  | { "live-ranges": { bank: string; capacity: number; pressure: number[]; calls: number[]; values: LiveRange[]; left_out: number } }
  | { flow: { name: string; successors: number[]; is_divergent: boolean | null }[] }
  | { overlap: { interval: number; cycles: string[][] } };

export interface LiveRange {
  name: string;
  register: string;
  is_spilled: boolean;
  spans: [first: number, last: number][];
  /** The indices of the values that are live at some time when it is. A picture of more than 18 values has none. */
  clashes: number[];
}

export interface Preset {
  id: string;
  label: string;
  family: string;
}

export interface Judgement {
  /** One for each function that is defined, in source order. */
  verdicts: Verdict[];
  diagnostics: Diagnostic[];
  bad_request: boolean;
}

export interface Verdict {
  function: string;
  /** `agrees` claims testing, not proof. */
  finding: "agrees" | "differs" | "not-run";
  detail: string;
  /** One on which it differs. `memory` has what each pointer points to, where that matters. */
  input: { seed: number; arguments: string[]; memory?: string[] } | null;
  /** Present where it agrees. */
  coverage: Coverage | null;
}

/** How much of a function's assembly ran. */
export interface Coverage {
  instructions: number;
  instructions_run: number;
  branches: number;
  /** Those that were both taken and not taken. */
  branches_run: number;
  /** The stretches of the assembly's lines that never ran, counted from 0, without their `end`. */
  never_run: { start: number; end: number }[];
}

export interface Estimate {
  functions: FunctionCost[];
  /** The processors that could be asked for instead. */
  models: { name: string; title: string }[];
  diagnostics: Diagnostic[];
  bad_request: boolean;
}

/** Its lines count from 0, in the assembly. */
export interface FunctionCost {
  name: string;
  line: number;
  /** The processor, in words. */
  model: string;
  /** Its innermost loops, or else its longest path. */
  stretches: Stretch[];
  /** A latency is null if the model does not know the instruction. `load_cycles` are the part of it that a load takes. */
  instructions: { line: number; text: string; latency: number | null; load_cycles: number; micro_ops: number; ports: string[] }[];
  /** Of a GPU's kernel or shader. */
  resources?: Resources;
  /** Indices into `instructions`, of a wait and of the last access that it waits for, and the instructions between. */
  waits?: { instruction: number; access: number; work: number }[];
  /** Why it has no estimate. */
  refusal?: string;
}

export type Limit = "chain" | "ports" | "front-end";

export interface Stretch {
  /** That of a loop. */
  label: string | null;
  line: number;
  cycles: number;
  limit: Limit;
  cause: string;
  /** The cycles that each takes by itself. */
  bounds: { limit: Limit; cycles: number; cause: string }[];
  has_other_paths: boolean;
  /** How many loops it is in, with its own. */
  depth: number;
  /** What `cycles` leaves out. */
  omissions: string[];
  packets?: { count: number; bytes: number; slots_used: number; slots: number; stalls: number };
  /** `instruction` is an index into the function's, and `from` one into these. */
  steps: {
    instruction: number;
    is_critical: boolean;
    inputs: { from: number; through: string; is_carried: boolean; is_critical: boolean }[];
  }[];
  pressure: { port: string; cycles: number }[];
  timeline: { iteration: number; step: number; arrives: number; ready: number; starts: number; ends: number }[];
}

export interface Resources {
  vgprs: number;
  sgprs: number;
  /** Null if the text does not tell. */
  lds_bytes: number | null;
  scratch_bytes: number | null;
  occupancy: number;
  most_waves: number;
  cause: string;
  /** The waves that each resource would allow by itself. */
  bounds: [string, number][];
}
