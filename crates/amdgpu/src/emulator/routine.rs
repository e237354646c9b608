//! One function's code, as the judge calls it.

use super::convention::{Convention, used_params};
use super::execute::{Execution, Exit};
use super::grid::Grid;
use super::intrinsics::Setting;
use super::kernel::{Launch, implicit_offset};
use super::memory::Memory;
use super::outside::is_callable;
use super::wave::{Keeps, Mode, Wave};
use super::{Emulator, intrinsics, map, unable, wrong};
use crate::hardware::{Chip, Generation, System};
use crate::reader::{NUMBERED_SCALARS, Register, V0, VCC, register_name};
use std::ops::Range;
use whyasm_ir::interpreter::{ExternalCall, Stop};
use whyasm_ir::{InstKind, Param, Symbol, SymbolKind, Type};
use whyasm_judge::{
    Answer, Calls, Class, Effort, Ending, Failure, Ram, Role, Routine, Site, Subject, Trial, World, lanes_of,
};

const SHADERS: [&str; 6] = ["amdgpu_vs", "amdgpu_gs", "amdgpu_cs", "amdgpu_hs", "amdgpu_es", "amdgpu_ls"];

/// The LDS at address 0 that a function without LDS variables may use.
const LOW_LOCAL_BYTES: u64 = 1024;

enum Start<'a> {
    Kernel(Launch<'a>),
    Shader(Convention),
    Function(Convention),
}

pub struct Code<'a> {
    pub emulator: &'a Emulator<'a>,
    pub subject: &'a Subject<'a>,
    /// The first statement.
    pub entry: usize,
    start: Start<'a>,
    /// The LDS that the code has for its variables.
    local_bytes: u64,
    /// How many scalar and vector registers a kernel declares, and whether `vcc` is among them.
    declared: (u64, u64, bool),
    descriptor_params: Vec<bool>,
}

fn is_local_variable(symbol: &Symbol) -> bool {
    symbol.address_space == map::LOCAL && matches!(symbol.kind, SymbolKind::Variable { .. })
}

/// Room for the LDS variables that a function names, in any order.
fn room_for_variables(subject: &Subject) -> u64 {
    let room = |symbol: &&Symbol| match symbol.kind {
        SymbolKind::Variable { ty, .. } if is_local_variable(symbol) => {
            Chip::data_layout().alloc_size(&subject.module.types, ty).saturating_add(symbol.align.unwrap_or(0).max(16))
        }
        _ => 0,
    };
    subject.mentions.iter().map(room).fold(0, u64::saturating_add).min(map::LOCAL_BYTES)
}

/// A compiler may move a kernel's stack objects into LDS, unless that is shared with its arguments.
fn undeclared_local_bytes(subject: &Subject) -> u64 {
    let has_stack = subject.body.insts.iter().any(|inst| matches!(inst.kind, InstKind::Alloca { .. }));
    let is_shared =
        subject.params.iter().flat_map(|shape| &shape.leaves).any(|leaf| leaf.class == Class::Pointer(map::LOCAL));
    if has_stack && !is_shared { map::LOCAL_BYTES } else { room_for_variables(subject) }
}

fn starts<'a>(emulator: &'a Emulator<'a>, subject: &Subject) -> Result<Vec<Start<'a>>, String> {
    let (chip, signature) = (emulator.chip, &subject.function.signature);
    // Only in constant memory is a copy of what it points to as good as the thing itself.
    let is_foreign = |param: &Param| {
        param.byref.is_some() && subject.module.types[param.ty] != Type::Ptr { address_space: map::CONSTANT }
    };
    if let Some(special) =
        signature.params.iter().find_map(|param| param.special.or(is_foreign(param).then_some("byref")))
    {
        return Err(format!("`{special}` arguments are not emulated"));
    }
    let pixel_shader = |is_used: &Vec<bool>| Convention::of_shader(subject, chip, Some(is_used)).map(Start::Shader);
    match signature.convention.as_deref().unwrap_or("ccc") {
        "amdgpu_kernel" | "spir_kernel" => match emulator.assembly.descriptors.get(subject.symbol.name.as_str()) {
            Some(descriptor) => Ok(vec![Start::Kernel(Launch(descriptor.clone()))]),
            None => Ok(Launch::undeclared(subject, emulator, undeclared_local_bytes(subject))
                .into_iter()
                .map(Start::Kernel)
                .collect()),
        },
        // Whether dead code counts as a use depends on whether the compiler has removed it by then.
        "amdgpu_ps" => {
            let mut uses = vec![used_params(subject, false), used_params(subject, true)];
            uses.dedup();
            uses.iter().map(pixel_shader).collect()
        }
        name if SHADERS.contains(&name) => Ok(vec![Start::Shader(Convention::of_shader(subject, chip, None)?)]),
        "ccc" | "fastcc" | "coldcc" if subject.mentions.iter().any(|symbol| is_local_variable(symbol)) => {
            Err("the place of an LDS variable depends on the kernel that calls the function".to_owned())
        }
        "ccc" | "fastcc" | "coldcc" => Ok(vec![Start::Function(Convention::of_function(
            signature,
            (&subject.params, &subject.result),
            subject.module,
            chip,
        )?)]),
        other => Err(format!("the convention `{other}` is not emulated")),
    }
}

pub fn prepare<'a>(emulator: &'a Emulator<'a>, subject: &'a Subject<'a>) -> Result<Vec<Box<dyn Routine + 'a>>, String> {
    let entry = emulator.assembly.entry(&subject.symbol.name).ok_or("the assembly has no code for it")?;
    let code = |start| {
        let (mut local_bytes, mut declared) = (room_for_variables(subject), (u64::MAX, u64::MAX, true));
        if let Start::Kernel(launch) = &start {
            let count = |field| launch.field(field).unwrap_or(u64::MAX);
            declared = (count("next_free_sgpr"), count("next_free_vgpr"), count("reserve_vcc") != 0);
            local_bytes = launch.segment("group_segment_fixed_size", map::LOCAL_BYTES);
        }
        let descriptor_params =
            (0..subject.params.len()).map(|param| intrinsics::is_descriptor(subject, param)).collect();
        let mut code = Code { emulator, subject, entry, start, local_bytes, declared, descriptor_params };
        code.local_bytes = code.linked().last().map_or(local_bytes, |(_, place)| place.end);
        Box::new(code) as Box<dyn Routine>
    };
    Ok(starts(emulator, subject)?.into_iter().map(code).collect())
}

impl Code<'_> {
    pub fn has_caller(&self) -> bool {
        matches!(self.start, Start::Function(_))
    }

    /// Without a descriptor, the driver decides which register tells where the wave's scratch memory starts. A
    /// kernel without a stack is not told at all, though it may be given private pointers.
    pub fn has_known_wave_offset(&self) -> bool {
        self.has_caller() || self.is_described() && matches!(&self.start, Start::Kernel(launch) if launch.has_scratch())
    }

    /// A symbol's place in the global offset table, and its address.
    pub fn symbol(&self, name: &str) -> Option<(usize, u64)> {
        let mut placed = self.subject.addresses.iter().enumerate();
        let found =
            placed.find(|(_, (symbol, _))| symbol.name == name || name.strip_prefix(".L") == Some(&symbol.name));
        found.map(|(index, &(_, address))| (index, address))
    }

    /// The LDS variables that the function names and the linker places, which come after the compiler's own.
    fn linked(&self) -> impl Iterator<Item = (&str, Range<u64>)> {
        let is_named = |name: &str| self.subject.mentions.iter().any(|symbol| symbol.name == name);
        let named = self.emulator.assembly.linked_lds.iter().filter(move |variable| is_named(variable.0));
        let first = match &self.start {
            Start::Kernel(launch) => launch.segment("group_segment_fixed_size", map::LOCAL_BYTES),
            _ => room_for_variables(self.subject),
        };
        named.scan(first, |end, &(name, size, align)| {
            let start = end.next_multiple_of(align.clamp(1, map::LOCAL_BYTES));
            *end = start.saturating_add(size).min(map::LOCAL_BYTES);
            Some((name, start..*end))
        })
    }

    pub fn linked_lds(&self, name: &str) -> Option<u64> {
        self.linked().find(|variable| variable.0 == name).map(|variable| variable.1.start)
    }

    /// Where a jump goes: to a function of the module, or back into the code.
    pub fn statement_at(&self, address: u64) -> Result<usize, Failure> {
        match self.subject.addresses.iter().find(|placed| placed.1 == address) {
            Some((symbol, _)) => self
                .emulator
                .assembly
                .entry(&symbol.name)
                .map_or_else(|| unable(format!("there is no code for `{}`", symbol.name)), Ok),
            None => self
                .emulator
                .addresses
                .binary_search(&address)
                .or_else(|_| wrong(format!("there is no code at {address:#x}"))),
        }
    }

    pub fn require_declared(&self, register: Register) -> Result<(), Failure> {
        let (scalars, vectors, has_vcc) = self.declared;
        let is_declared = match register {
            ..NUMBERED_SCALARS => (register as u64) < scalars,
            V0.. => ((register - V0) as u64) < vectors,
            _ => has_vcc || register & !1 != VCC,
        };
        if is_declared {
            Ok(())
        } else {
            wrong(format!("the kernel's descriptor does not declare {}", register_name(register)))
        }
    }

    fn required_shape(&self) -> Option<[u32; 3]> {
        let module = self.subject.module;
        let members = module.metadata_members(self.subject.symbol.attachment("reqd_work_group_size")?);
        let size =
            |&member| module.metadata_integer(member).filter(|size| (1..=1024).contains(size)).map(|it| it as u32);
        let shape: [u32; 3] = members.iter().map(size).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        (shape.iter().product::<u32>() <= 1024).then_some(shape)
    }

    /// The least and the most work-items that a group may have.
    fn group_sizes(&self) -> (u32, u32) {
        if let Some(size) = self.required_shape().map(|shape| shape.iter().product()) {
            return (size, size);
        }
        let written =
            self.subject.function.attribute("amdgpu-flat-work-group-size").and_then(|both| both.split_once(','));
        let read = |(least, most): (&str, &str)| Some((least.trim().parse().ok()?, most.trim().parse().ok()?));
        let is_graphics = matches!(self.start, Start::Shader(_))
            && self.subject.function.signature.convention.as_deref() != Some("amdgpu_cs");
        let usual = if is_graphics { self.emulator.chip.lanes } else { 1024 };
        written.and_then(read).filter(|(_, most)| (1..=1024).contains(most)).unwrap_or((1, usual))
    }

    pub fn lanes_in_use(&self) -> usize {
        self.emulator.chip.lanes.min(self.group_sizes().1) as usize
    }

    fn mentions(&self, intrinsic: &str) -> bool {
        self.subject.mentions.iter().any(|symbol| symbol.name.strip_prefix("llvm.amdgcn.") == Some(intrinsic))
    }

    fn grid(&self, trial: &Trial) -> Grid {
        let (lanes, waves) = (self.lanes(), trial.waves.len() as u32);
        let width = if self.mentions("workitem.id.y") { 16 } else { lanes * waves };
        let shape = self.required_shape().or((waves > 1).then_some([width, lanes * waves / width, 1]));
        let grid = Grid::new(trial.seed, lanes, self.group_sizes(), shape);
        if waves > 1 { grid.for_wave(0, lanes) } else { grid }
    }

    /// The mode that the function's attributes expect.
    fn expected_mode(&self) -> Mode {
        let attribute = |name| self.subject.function.attribute(name);
        let keeps = |modes: &str| {
            let (results, sources) = modes.split_once(',').unwrap_or((modes, modes));
            Keeps { sources: sources != "preserve-sign", results: results != "preserve-sign" }
        };
        let others = attribute("denormal-fp-math").unwrap_or("ieee");
        Mode {
            singles: keeps(attribute("denormal-fp-math-f32").unwrap_or(others)),
            others: keeps(others),
            is_ieee: attribute("amdgpu-ieee").map_or(!matches!(self.start, Start::Shader(_)), |value| value == "true"),
            clamps_nan: attribute("amdgpu-dx10-clamp") != Some("false"),
        }
    }

    /// A kernel with a descriptor has the mode that it declares.
    fn mode(&self) -> Mode {
        let Start::Kernel(launch) = &self.start else { return self.expected_mode() };
        let (singles, others) = match launch.field("float_mode") {
            Some(both) => (both >> 4, both >> 6),
            None if self.emulator.chip.system == System::Hsa && self.is_described() => (
                launch.field("float_denorm_mode_32").unwrap_or(0),
                launch.field("float_denorm_mode_16_64").unwrap_or(3),
            ),
            None => return self.expected_mode(),
        };
        Mode {
            singles: Keeps::of_field(singles),
            others: Keeps::of_field(others),
            is_ieee: launch.field("ieee_mode") != Some(0),
            clamps_nan: launch.field("dx10_clamp") != Some(0),
        }
    }

    fn require_right_descriptor(&self) -> Result<(), Failure> {
        let (Start::Kernel(launch), chip) = (&self.start, self.emulator.chip) else { return Ok(()) };
        let (declared, expected) = (self.mode(), self.expected_mode());
        let fault = if launch.field("wavefront_size32").is_some_and(|is_32| (is_32 != 0) != (chip.lanes == 32)) {
            format!("does not ask for a wave of {}", chip.lanes)
        } else if declared.singles.sources && !expected.singles.sources
            || declared.others.sources && !expected.others.sources
        {
            "keeps the denormal inputs that `denormal-fp-math` wants read as zeros".to_owned()
        } else if self.is_described()
            && chip.generation == Generation::Gfx11
            && chip.lanes == 32
            && launch.filled_scalars() < 16
        {
            format!("has {} scalar registers filled, and gfx1100 needs 16 in a wave of 32", launch.filled_scalars())
        } else {
            return Ok(());
        };
        wrong(format!("the kernel's descriptor {fault}"))
    }

    fn is_described(&self) -> bool {
        self.emulator.assembly.descriptors.contains_key(self.subject.symbol.name.as_str())
    }

    fn local_arena(&self) -> Range<u64> {
        self.local_bytes.max(LOW_LOCAL_BYTES).next_multiple_of(256).min(map::LOCAL_BYTES)..map::LOCAL_BYTES
    }
}

impl Routine for Code<'_> {
    fn lanes(&self) -> u32 {
        self.lanes_in_use() as u32
    }

    fn role(&self, param: usize) -> Role {
        // The scalar unit takes one descriptor for the whole wave.
        let is_scalar = |symbol: &&Symbol| symbol.name.starts_with("llvm.amdgcn.s.buffer.");
        let is_shared = self.descriptor_params[param] && self.subject.mentions.iter().any(is_scalar);
        Role {
            is_uniform: is_shared
                || matches!(self.start, Start::Kernel(_))
                || self.subject.function.signature.params[param].inreg,
            from_address: self.descriptor_params[param].then_some(intrinsics::buffer_descriptor),
        }
    }

    fn knows_its_lane(&self) -> bool {
        let may_tell = |symbol: &&Symbol| match symbol.kind {
            SymbolKind::Function(_) => {
                ["workitem", "mbcnt", "writelane", "permute"].iter().any(|word| symbol.name.contains(word))
                    || !symbol.name.starts_with("llvm.")
            }
            _ => false,
        };
        self.subject.mentions.iter().any(may_tell)
    }

    fn arenas(&self, space: u32) -> Vec<Range<u64>> {
        let through = |aperture: u64, range: Range<u64>| aperture + range.start..aperture + range.end;
        let usual = match space {
            map::FLAT | map::GLOBAL | map::CONSTANT => Some(map::GLOBAL_OBJECTS),
            map::CONSTANT_32 => Some(map::CONSTANT_32_OBJECTS),
            map::LOCAL => Some(self.local_arena()),
            map::PRIVATE => Some(map::PRIVATE_OBJECTS),
            _ => None,
        };
        // Only a caller on the GPU can make a flat pointer to LDS or to a stack.
        let windows =
            [through(map::LOCAL_APERTURE, self.local_arena()), through(map::PRIVATE_APERTURE, map::PRIVATE_OBJECTS)];
        usual.into_iter().chain(windows.into_iter().filter(|_| space == map::FLAT && self.has_caller())).collect()
    }

    fn is_read_only(&self, space: u32) -> bool {
        matches!(space, map::CONSTANT | map::CONSTANT_32)
    }

    fn fixtures(&self) -> Vec<(u32, Range<u64>)> {
        let is_free = self.local_bytes == 0 && room_for_variables(self.subject) == 0;
        [(map::GLOBAL, map::LOW_MEMORY)]
            .into_iter()
            .chain(is_free.then_some((map::LOCAL, 0..LOW_LOCAL_BYTES)))
            .collect()
    }

    /// Among several waves, the interpreter would take a wave's own barrier for the group's.
    fn group_waves(&self) -> Vec<u32> {
        let (lanes, (least, most)) = (self.lanes(), self.group_sizes());
        let can_wait =
            matches!(self.start, Start::Kernel(_)) && self.mentions("s.barrier") && !self.mentions("wave.barrier");
        let mut sizes = [2 * lanes, 256].map(|size| size.min(most).max(least)).to_vec();
        sizes.dedup();
        sizes
            .into_iter()
            .filter(|&size| can_wait && size > lanes && size % lanes == 0)
            .map(|size| size / lanes)
            .collect()
    }

    fn outline(&self) -> Vec<Site> {
        self.sites()
    }

    fn answer(&self, trial: &Trial, lane: u32, call: &ExternalCall, world: World) -> Result<Answer, Stop> {
        if !call.name.starts_with("llvm.") {
            let can_call = !matches!(self.start, Start::Shader(_)) && is_callable(call.signature);
            return Ok(if can_call { Answer::Event } else { Answer::Unknown });
        }
        let (chip, lanes) = (self.emulator.chip, self.lanes());
        let offset = if self.has_caller() { 0 } else { implicit_offset(self.subject, chip.system) };
        let (mode, grid, implicit_arguments) = (self.mode(), self.grid(trial), map::KERNEL_ARGUMENTS + offset);
        let grid = if trial.waves.len() > 1 { grid.for_wave(lane / lanes, lanes) } else { grid };
        intrinsics::answer(
            &Setting { chip, mode, grid, lane: (lane % lanes) as usize, implicit_arguments },
            call,
            world,
        )
    }

    fn run(&self, trial: &Trial, effort: Effort, ram: &mut Ram, calls: &mut Calls) -> Result<Ending, Failure> {
        self.require_right_descriptor()?;
        let (grid, mut memory) = (self.grid(trial), Memory::new(ram, self.local_bytes, trial.seed));
        let offset_table = self.subject.addresses.iter().flat_map(|placed| placed.1.to_le_bytes()).collect();
        memory.packets = vec![(map::OFFSET_TABLE, offset_table), (map::DISPATCH_PACKET, grid.packet())];
        let wave = Wave::new(self.emulator.chip.lanes, trial.active, self.mode(), trial.seed);
        let mut execution = Execution::new(self, wave, memory);
        let (convention, proper_exit) = match &self.start {
            Start::Kernel(launch) => (execution.launch(launch, &grid, trial).map(|()| None)?, Exit::Ended),
            Start::Shader(convention) => {
                execution.memory.stack.push(0..map::STACK_BYTES);
                if self.emulator.chip.system == System::Mesa {
                    execution.wave.set_pair(0, map::DRIVER_TABLE.start);
                }
                execution.pass_arguments(convention, trial, 0)?;
                (Some(convention), if self.subject.result.leaves.is_empty() { Exit::Ended } else { Exit::RanOut })
            }
            Start::Function(convention) => {
                let stack_pointer = execution.enter_function(convention, &grid, trial.seed);
                execution.pass_arguments(convention, trial, stack_pointer)?;
                (Some(convention), Exit::Returned)
            }
        };
        let before = self.has_caller().then(|| execution.wave.clone());
        // Lanes that part ways take turns, and one IR instruction can become hundreds, or a long loop.
        let each = if self.subject.may_divide_by_loops() { 200_000 } else { 400 };
        let mut fuel = 100_000 + 4 * self.emulator.ops.len() as u64 + 16 * effort.total + each * effort.longest_lane;
        let exit = match &self.start {
            Start::Kernel(launch) if trial.waves.len() > 1 => {
                execution.run_group((launch, &grid), trial, fuel, calls)?
            }
            _ => execution.run(&mut fuel, calls)?,
        };
        // Without a trap handler, a trap is only an early end.
        let stands_for_trap = exit == Exit::Ended
            && (exit != proper_exit || effort.ends_in_trap && self.emulator.chip.system != System::Hsa);
        if exit == Exit::Trapped || stands_for_trap {
            return Ok(Ending::Trapped(format!("the wave stops at {}", execution.place())));
        } else if exit == Exit::InCall {
            return Ok(Ending::InCall);
        } else if exit != proper_exit {
            return wrong(format!("it leaves its code at {}", execution.place()));
        }
        before.map_or(Ok(()), |before| execution.require_preserved(&before))?;
        let mut results = vec![Vec::new(); trial.arguments.len()];
        for (lane, convention) in lanes_of(trial.active).zip(convention.into_iter().cycle()) {
            results[lane] = execution.collect_result(convention, trial.active, lane)?;
        }
        let extended_bits = self.subject.result.leaves.first().map_or(0, |leaf| leaf.width.next_multiple_of(32));
        Ok(Ending::Returned { results, extended_bits, work: execution.work })
    }
}
