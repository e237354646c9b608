//! The intrinsics that reach memory. A lane whose mask is not negative is not reached at all.

use super::is_among;
use whyasm_ir::interpreter::{ExternalCall, Obstacle, Scalar, Stop, Undefined};
use whyasm_ir::{Type, TypeId};
use whyasm_judge::World;

type Lanes = Result<Vec<Scalar>, Stop>;

struct Access<'a> {
    world: World<'a>,
    base: &'a Scalar,
    space: u32,
}

fn is_chosen(mask: &Scalar) -> Result<bool, Stop> {
    let sign = u64::from(mask.width() - 1);
    match mask.open_bits().bit(sign) {
        false => Ok(mask.example().bit(sign)),
        true if mask.is_poison() => Err(Undefined::PoisonUsed.into()),
        true => Err(Obstacle::OpenChoice.into()),
    }
}

impl Access<'_> {
    fn load(&self, ty: TypeId, offset: i64) -> Lanes {
        let World { program, memory } = &self.world;
        program.load(memory, self.space, &program.displaced(memory, self.space, self.base, offset), ty, 1)
    }

    /// `otherwise` gives a lane that is not chosen.
    fn gather(
        &self,
        ty: TypeId,
        mask: &[Scalar],
        offset: impl Fn(usize) -> Result<i64, Stop>,
        otherwise: &[Scalar],
    ) -> Lanes {
        let element = self.world.program.module.types.scalar(ty);
        let lane = |(index, (mask, other)): (usize, (_, &Scalar))| {
            if is_chosen(mask)? { self.load(element, offset(index)?) } else { Ok(vec![other.clone()]) }
        };
        Ok(mask.iter().zip(otherwise).enumerate().map(lane).collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn scatter(self, ty: TypeId, mask: &[Scalar], value: &[Scalar]) -> Lanes {
        let World { program, memory } = self.world;
        for (index, (mask, lane)) in (0..).zip(mask.iter().zip(value)) {
            if is_chosen(mask)? {
                let at = program.displaced(memory, self.space, self.base, index * i64::from(lane.width() / 8));
                program.store(
                    memory,
                    self.space,
                    &at,
                    (program.module.types.scalar(ty), std::slice::from_ref(lane)),
                    1,
                )?;
            }
        }
        Ok(Vec::new())
    }
}

/// Absent for any other intrinsic.
pub fn perform(stem: &str, call: &ExternalCall, world: World) -> Option<Lanes> {
    let (program, params, result) = (world.program, &call.signature.params, call.signature.result.ty);
    let pointer = |(param, value): (&whyasm_ir::Param, &'_ Vec<Scalar>)| match program.module.types[param.ty] {
        Type::Ptr { address_space } => Some((value.first()?.clone(), address_space)),
        _ => None,
    };
    let (base, space) = params.iter().zip(call.arguments).find_map(pointer)?;
    let access = Access { world, base: &base, space };
    let zeros: Vec<_> = program.lane_widths(result).ok()?.into_iter().map(|width| Scalar::new(width, 0u8)).collect();
    let is = |start, endings| stem.strip_prefix(start).is_some_and(|rest| is_among(endings, rest));
    Some(match call.arguments {
        [_] if stem == "ldudq" => access.load(result, 0),
        [_] if stem == "clflush" => access.world.memory.probe(space, &base, 1).map(|()| Vec::new()),
        [_] if stem == "ldmxcsr" => access.world.memory.probe(space, &base, 4).map(|()| Vec::new()),
        // The register's highest bit is reserved, and always clear.
        [_] if stem == "stmxcsr" => {
            access.world.memory.store_lane(space, &base, &Scalar::with_sign(32, false)).map(|()| Vec::new())
        }
        [_, mask] if is("maskload", "ps pd d q") => {
            access.gather(result, mask, |index| Ok(index as i64 * i64::from(zeros[index].width() / 8)), &zeros)
        }
        [_, mask, value] if is("maskstore", "ps pd d q") => access.scatter(params[2].ty, mask, value),
        [value, mask, _] if stem == "maskmovdqu" => access.scatter(params[0].ty, mask, value),
        [old, _, indices, mask, scale] if is("gather", "dd dq dps dpd qd qq qps qpd") => {
            let (count, scale) = (indices.len().min(old.len()), scale.first()?);
            let offset = |lane: usize| {
                let spare = 64 - indices[lane].width();
                Ok(((indices[lane].decisive()? << spare) as i64 >> spare).wrapping_mul(scale.decisive()? as i64))
            };
            let lanes = access.gather(result, mask, offset, &old[..count]);
            lanes.map(|lanes| lanes.into_iter().chain(zeros.into_iter().skip(count)).collect())
        }
        _ => return None,
    })
}
