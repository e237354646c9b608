//! Hexagon assembly as an input language: its packets are checked, paired and encoded.

mod parse;
mod read;

pub(crate) use parse::parse_instruction;
pub(crate) use read::MARKS;
pub use read::{Item, Program, read};

use crate::packet::{Assembled, Assembler, Packet, Place, encode, write_sizes};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;
use whyasm_codegen::journal::Settings;
use whyasm_codegen::transcript::{Transcribed, Transcript};
use whyasm_ir::{Diagnostic, DiagnosticKind, Span};

/// How the directives start that leave the code's addresses alone.
const WEIGHTLESS: [&str; 8] = [".cfi_", ".loc", ".file", ".type", ".size", ".globl", ".weak", ".hidden"];

/// Stands for the function of packets that follow no label.
const NAMELESS: &str = "packets";

enum Line<'a> {
    Label(&'a str, Span),
    Directive(&'a str),
    /// The next packet, with what is known of its instructions.
    Packet(Span, Vec<Transcribed>),
}

pub fn run<'a>(source: &str, version: u8, settings: Settings<'a>) -> Transcript<'a> {
    let Program { items, symbols, diagnostics, .. } = read(source);
    let mut out = Transcript::new(settings, "//");
    out.diagnostics = diagnostics;
    let (mut lines, mut packets) = (Vec::new(), Vec::new());
    // Distances are known within a run of packets that no data or padding interrupts.
    let (mut runs, mut labels) = (vec![0], FxHashMap::default());
    for item in items {
        match item {
            Item::Label(name, span) => {
                labels.insert(name, (runs.len() - 1, packets.len()));
                lines.push(Line::Label(name, span));
            }
            Item::Directive(text) => {
                runs.extend((!WEIGHTLESS.iter().any(|start| text.starts_with(start))).then_some(packets.len()));
                lines.push(Line::Directive(text));
            }
            Item::Packet(packet, span, spans) => match assemble(*packet, &spans, version, &symbols, &mut out) {
                Ok((assembled, known)) => {
                    packets.push(assembled);
                    lines.push(Line::Packet(span, known));
                }
                Err(fault) => out.diagnostics.push(fault.at(span)),
            },
        }
    }
    runs.push(packets.len());
    let mut words = Vec::new();
    for (run, bounds) in runs.windows(2).enumerate() {
        let place = |symbol: u32| match labels.get(symbols[symbol as usize].as_str()) {
            Some(&(own, packet)) if own == run => Place::Packet(packet - bounds[0]),
            Some(_) => Place::Nearby,
            None => Place::Outside,
        };
        match encode(&mut packets[bounds[0]..bounds[1]], place) {
            Ok(encoded) => words.extend(encoded),
            Err(at) => {
                let mut spans =
                    lines.iter().filter_map(|line| if let Line::Packet(span, _) = line { Some(*span) } else { None });
                let message = "a branch here cannot reach its label, and its packet has no room for an extender";
                out.diagnostics.push(Diagnostic {
                    span: spans.nth(bounds[0] + at),
                    ..Diagnostic::new(DiagnosticKind::Invalid, message)
                });
                return out;
            }
        }
    }
    print(lines, &packets, &words, &symbols, &mut out);
    out
}

fn assemble(
    packet: Packet,
    spans: &[Span],
    version: u8,
    symbols: &[String],
    out: &mut Transcript,
) -> Result<(Assembled, Vec<Transcribed>), Diagnostic> {
    let described = packet.instructions.iter().zip(spans);
    let mut known: Vec<_> = described
        .map(|(one, &origin)| Transcribed { description: one.description(), origin, ..Transcribed::default() })
        .collect();
    let (Settings { explain, is_brief, .. }, recorded) = (out.settings, out.decisions.len());
    let mut decide = |attempt, pair: [usize; 2]| {
        let (fires, decision) = out.decide(attempt, spans[pair[0]]);
        for index in pair {
            known[index].decisions.extend(decision);
            known[index].made_by = known[index].made_by.or(decision.filter(|_| fires));
        }
        fires
    };
    match packet.assemble(&mut Assembler { version, symbols, explain, is_brief, decide: &mut decide }) {
        Ok(assembled) => Ok((assembled, known)),
        Err(fault) => {
            out.decisions.truncate(recorded);
            Err(Diagnostic {
                span: fault.instruction.map(|index| spans[index]),
                ..Diagnostic::new(DiagnosticKind::Invalid, fault.message)
            })
        }
    }
}

fn print(
    lines: Vec<Line>,
    packets: &[Assembled],
    words: &[SmallVec<[u32; 4]>],
    symbols: &[String],
    out: &mut Transcript,
) {
    let starts_function = |line: &Line| matches!(line, Line::Label(name, _) if !name.starts_with(".L"));
    // For each line, whether a packet follows it before the next function starts.
    let mut precedes_code = vec![false; lines.len()];
    for at in (1..lines.len()).rev() {
        precedes_code[at - 1] =
            matches!(lines[at], Line::Packet(..)) || precedes_code[at] && !starts_function(&lines[at]);
    }
    let (mut first, mut next) = (0, 0);
    for (line, precedes_code) in lines.into_iter().zip(precedes_code) {
        let is_function = precedes_code && starts_function(&line);
        match line {
            Line::Directive(text) => out.line(&format!("\t{text}")),
            Line::Label(name, span) => {
                if is_function {
                    out.start_function(name, span);
                }
                out.line(&format!("{name}:"));
            }
            Line::Packet(span, known) => {
                if out.functions.is_empty() {
                    out.start_function(NAMELESS, span);
                }
                out.line("\t{");
                let picture = out.settings.explain.then(|| Rc::new(packets[next].picture(&words[next], symbols)));
                for (instruction, known) in packets[next].packet.instructions.iter().zip(known) {
                    let known = Transcribed { picture: picture.clone(), ..known };
                    out.instruction(&format!("\t\t{}", instruction.text(symbols)), known);
                }
                let mut line = String::new();
                packets[next].write_closing(&words[next], &mut line);
                out.line(&line);
                next += 1;
                if !precedes_code {
                    line.clear();
                    write_sizes(&packets[std::mem::replace(&mut first, next)..next], &mut line);
                    out.line(&line);
                }
            }
        }
    }
}
