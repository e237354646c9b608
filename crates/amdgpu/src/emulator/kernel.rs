//! Starts a kernel as the hardware would, from its descriptor.

use super::execute::Execution;
use super::grid::Grid;
use super::memory::Address;
use super::{Emulator, map, unable};
use crate::hardware::table::Form;
use crate::hardware::{Chip, Generation, System};
use crate::reader::{Descriptor, FLAT_SCRATCH, NUMBERED_SCALARS, V0};
use whyasm_judge::{Failure, Random, Subject, Trial, lanes_of};

/// The registers that a descriptor may ask for, in the order in which they come, with their sizes and contents.
const USER_SCALARS: [(&str, usize, u64); 7] = [
    ("user_sgpr_private_segment_buffer", 4, 0),
    ("user_sgpr_dispatch_ptr", 2, map::DISPATCH_PACKET),
    ("user_sgpr_queue_ptr", 2, map::QUEUE),
    ("user_sgpr_kernarg_segment_ptr", 2, map::KERNEL_ARGUMENTS),
    ("user_sgpr_dispatch_id", 2, map::DISPATCH_ID),
    ("user_sgpr_flat_scratch_init", 2, map::SCRATCH),
    ("user_sgpr_private_segment_size", 1, map::STACK_BYTES),
];

const GROUP_IDS: [&str; 3] = ["system_sgpr_workgroup_id_x", "system_sgpr_workgroup_id_y", "system_sgpr_workgroup_id_z"];

/// The fields that may turn on scratch memory; the name depends on the generation.
const SCRATCH_SWITCHES: [&str; 2] = ["system_sgpr_private_segment_wavefront_offset", "enable_private_segment"];

/// What `llc` gives a kernel unless an attribute says that it is not needed, and the intrinsic that reads each.
const UNLESS_DENIED: [(&str, &str, &str); 6] = [
    ("user_sgpr_dispatch_ptr", "amdgpu-no-dispatch-ptr", ".dispatch.ptr"),
    ("user_sgpr_queue_ptr", "amdgpu-no-queue-ptr", ".queue.ptr"),
    ("user_sgpr_kernarg_segment_ptr", "amdgpu-no-implicitarg-ptr", ".implicitarg.ptr"),
    ("user_sgpr_dispatch_id", "amdgpu-no-dispatch-id", ".dispatch.id"),
    (GROUP_IDS[1], "amdgpu-no-workgroup-id-y", ".workgroup.id.y"),
    (GROUP_IDS[2], "amdgpu-no-workgroup-id-z", ".workgroup.id.z"),
];

/// The same for a work-item's IDs, with how many come after the first.
const ITEM_IDS: [(u64, &str, &str); 2] =
    [(2, "amdgpu-no-workitem-id-z", ".workitem.id.z"), (1, "amdgpu-no-workitem-id-y", ".workitem.id.y")];

#[derive(Clone, PartialEq, Eq)]
pub struct Launch<'a>(pub Descriptor<'a>);

impl Launch<'_> {
    /// Absent if it is not declared, or not as a number.
    pub fn field(&self, name: &str) -> Option<u64> {
        self.0.get(name).copied().flatten()
    }

    /// A field that is an expression counts as on.
    fn is_on(&self, name: &str) -> bool {
        self.0.get(name).map_or(name == GROUP_IDS[0], |value| *value != Some(0))
    }

    pub fn has_scratch(&self) -> bool {
        SCRATCH_SWITCHES.iter().any(|switch| self.is_on(switch))
    }

    /// The size of a segment, which is nothing unless it is declared.
    pub fn segment(&self, name: &str, most: u64) -> u64 {
        self.0.get(name).map_or(0, |size| size.unwrap_or(most).min(most))
    }

    fn user_scalars(&self) -> impl Iterator<Item = &(&str, usize, u64)> {
        USER_SCALARS.iter().filter(|user| self.is_on(user.0))
    }

    /// The scalar registers that the driver and the hardware fill, but for the wave's offset.
    pub fn filled_scalars(&self) -> u64 {
        let user = self.field("user_sgpr_count").unwrap_or_else(|| self.user_scalars().map(|user| user.1 as u64).sum());
        let system = GROUP_IDS.iter().chain(&["system_sgpr_workgroup_info"]).filter(|field| self.is_on(field));
        user.saturating_add(system.count() as u64)
    }

    /// Without a descriptor, the text does not say which registers a kernel expects. They are either those that its
    /// attributes do not deny, or only those that it uses.
    pub fn undeclared(subject: &Subject, emulator: &Emulator, local_bytes: u64) -> Vec<Self> {
        let chip = emulator.chip;
        let mentions = |end: &str| subject.mentions.iter().any(|symbol| symbol.name.ends_with(end));
        let is_denied = |denial| subject.function.attribute(denial).is_some();
        let is_given_scratch = matches!(chip.system, System::Hsa | System::Mesa) && chip.generation < Generation::Gfx11;
        let may_set_up_flat = is_given_scratch && chip.generation > Generation::Gfx6;
        let launch = |(is_frugal, is_padded): (bool, bool), (has_buffer, sets_up_flat): (bool, bool)| {
            let mut launch = Self(Descriptor::default());
            let is_given = |denial, intrinsic| mentions(intrinsic) || !is_frugal && !is_denied(denial);
            for (field, denial, intrinsic) in UNLESS_DENIED {
                let has_arguments = field == UNLESS_DENIED[2].0 && !subject.params.is_empty();
                launch.0.insert(field, Some(u64::from(has_arguments || is_given(denial, intrinsic))));
            }
            // `llc` always asks for the first ID and for scratch memory. whyasm's code asks only for what it uses.
            let is_bare = is_frugal && !has_buffer && chip.system == System::Hsa;
            let others = [
                (GROUP_IDS[0], (!is_bare || mentions(".workgroup.id.x")).into()),
                ("private_segment_fixed_size", map::STACK_BYTES),
                ("group_segment_fixed_size", local_bytes),
                (SCRATCH_SWITCHES[1], 1),
                ("system_vgpr_workitem_id", ITEM_IDS.iter().find(|id| is_given(id.1, id.2)).map_or(0, |id| id.0)),
                ("user_sgpr_private_segment_buffer", (is_given_scratch && has_buffer).into()),
                ("user_sgpr_flat_scratch_init", (may_set_up_flat && sets_up_flat).into()),
            ];
            launch.0.extend(others.map(|(field, value)| (field, Some(value))));
            // To avoid a fault of gfx1100, `llc` pads the registers that are set up to 16.
            if is_padded && chip.generation == Generation::Gfx11 && chip.lanes == 32 {
                let ids = GROUP_IDS.iter().filter(|id| launch.is_on(id)).count() as u64;
                launch.0.insert("user_sgpr_count", Some(16 - ids));
            }
            launch
        };
        let (usual, mut launches) = (!is_denied("amdgpu-no-flat-scratch-init"), Vec::new());
        for needs in [(false, true), (true, true), (true, false)] {
            for launch in [(true, usual), (true, !usual), (false, false)].map(|scratch| launch(needs, scratch)) {
                launches.extend((!launches.contains(&launch)).then_some(launch));
            }
        }
        // Wrong code is reported under the first, so that should be one whose arguments the code finds.
        let code = emulator
            .ops
            .iter()
            .skip(emulator.assembly.entry(&subject.symbol.name).unwrap_or(0))
            .map_while(Option::as_ref);
        let first_load = code.flatten().find(|op| op.form() == Form::Smem);
        let base = first_load.and_then(|op| op.instruction.address.first()).map(|base| base.registers().start);
        launches.sort_by_key(|launch| {
            let before = launch.user_scalars().take_while(|user| user.2 != map::KERNEL_ARGUMENTS);
            base != Some(before.map(|user| user.1).sum())
        });
        launches
    }
}

impl Execution<'_, '_, '_> {
    pub fn launch(&mut self, launch: &Launch, grid: &Grid, trial: &Trial) -> Result<(), Failure> {
        let (generation, arguments) = (self.chip().generation, self.kernel_arguments(grid, trial)?);
        self.memory.packets.push((map::KERNEL_ARGUMENTS, arguments));
        let has_scratch = launch.has_scratch();
        let is_dynamic = launch.is_on("uses_dynamic_stack");
        let size =
            if is_dynamic { map::STACK_BYTES } else { launch.segment("private_segment_fixed_size", map::STACK_BYTES) };
        self.memory.stack.extend(has_scratch.then_some(0..size));

        let (wave, mut next) = (&mut self.wave, 0);
        for &(_, count, value) in launch.user_scalars() {
            match count {
                4 => (next..)
                    .zip(map::scratch_descriptor(map::SCRATCH, generation))
                    .for_each(|(at, word)| wave.set(at, 0, word)),
                _ => wave.set_wide(next, count, 0, value),
            }
            next += count;
        }
        let ids = GROUP_IDS.iter().zip(grid.group).filter(|(field, _)| launch.is_on(field)).map(|(_, id)| id);
        let info = launch.is_on("system_sgpr_workgroup_info").then_some(0);
        let offset = (has_scratch && generation < Generation::Gfx11).then_some(map::WAVE_OFFSET);
        let first = launch.field("user_sgpr_count").map_or(next, |count| count.min(32) as usize);
        (first..NUMBERED_SCALARS).zip(ids.chain(info).chain(offset)).for_each(|(at, value)| wave.set(at, 0, value));
        if generation == Generation::Gfx11 {
            wave.set_pair(FLAT_SCRATCH, map::SCRATCH + u64::from(map::WAVE_OFFSET));
        }

        let dimensions = 1 + launch.field("system_vgpr_workitem_id").unwrap_or(0).min(2) as usize;
        for lane in lanes_of(trial.active) {
            match generation {
                Generation::Gfx11 => wave.set(V0, lane, grid.packed_item(lane, dimensions)),
                _ => (V0..V0 + dimensions).zip(grid.item(lane)).for_each(|(at, id)| wave.set(at, lane, id)),
            }
        }
        Ok(())
    }

    /// Each argument lies at its type's alignment, with garbage between.
    fn kernel_arguments(&self, grid: &Grid, trial: &Trial) -> Result<Vec<u8>, Failure> {
        let values = lanes_of(trial.active).next().map_or(&[][..], |lane| &trial.arguments[lane]);
        let (mut bytes, mut garbage) = (Vec::new(), Random::new(!trial.seed));
        let mut pad = |bytes: &mut Vec<u8>, length: u64| bytes.resize_with(length as usize, || garbage.bits() as u8);
        let subject = self.routine.subject;
        for (param, value) in values.iter().enumerate() {
            let (size, align) = extent(subject, param);
            let start = (bytes.len() as u64).next_multiple_of(align);
            if start.saturating_add(size) > 1 << 20 {
                return unable("its arguments are too large");
            }
            if subject.function.signature.params[param].byref.is_some() {
                pad(&mut bytes, start);
                let address = value.first().and_then(|address| address.try_into().ok()).unwrap_or(0);
                bytes.extend(
                    self.memory
                        .load_all(Address::Global(address), size)
                        .or_else(|_| unable("a `byref` pointer is null"))?,
                );
            } else {
                pad(&mut bytes, start + size);
                subject.params[param].store(value, &mut bytes[start as usize..]);
            }
        }
        let (system, length) = (self.chip().system, bytes.len() as u64);
        pad(&mut bytes, length.next_multiple_of(if system == System::Hsa { 8 } else { 4 }));
        let leading = if system == System::Bare { grid.leading_arguments() } else { Vec::new() };
        Ok([leading, bytes, grid.implicit_arguments()].concat())
    }
}

/// The size and alignment of an argument in a kernel's block. What a `byref` pointer points to lies there itself.
fn extent(subject: &Subject, param: usize) -> (u64, u64) {
    let (declared, shape) = (&subject.function.signature.params[param], &subject.params[param]);
    let (layout, types) = (Chip::data_layout(), &subject.module.types);
    let pointee = |ty| (layout.alloc_size(types, ty), declared.align.unwrap_or_else(|| layout.align_of(types, ty)));
    declared.byref.map_or((shape.size, shape.align), pointee)
}

/// Where the arguments that the system adds start, after a kernel's own.
pub fn implicit_offset(subject: &Subject, system: System) -> u64 {
    let after = |end: u64, (size, align)| end.next_multiple_of(align).saturating_add(size).min(1 << 32);
    let own = (0..subject.params.len())
        .map(|param| extent(subject, param))
        .fold(0, after)
        .next_multiple_of(if system == System::Hsa { 8 } else { 4 });
    own + if system == System::Bare { 36 } else { 0 }
}
