//! Runs all the waves of a work-group. Each in turn goes as far as its next barrier, so one that is missing shows.

use super::execute::{Execution, Exit};
use super::grid::Grid;
use super::kernel::Launch;
use super::wave::Wave;
use std::collections::VecDeque;
use whyasm_judge::{Calls, Failure, Trial};

impl Execution<'_, '_, '_> {
    pub fn run_group(
        &mut self,
        (launch, grid): (&Launch, &Grid),
        trial: &Trial,
        fuel: u64,
        calls: &mut Calls,
    ) -> Result<Exit, Failure> {
        let (lanes, mode, packets) = (self.chip().lanes, self.wave.mode, self.memory.packets.len());
        let mut waiting = VecDeque::new();
        self.is_in_group = true;
        for &number in &trial.waves {
            let fresh = |seed| self.turn_of(number, Wave::new(lanes, trial.active, mode, seed));
            let (first, spare) = (fresh(trial.seed ^ u64::from(number)), fresh(0));
            self.memory.packets.truncate(packets);
            self.memory.stack.clear();
            self.switch(first);
            self.launch(launch, &grid.for_wave(number, lanes), trial)?;
            waiting.push_back((self.switch(spare), fuel));
        }
        while let Some((turn, mut fuel)) = waiting.pop_front() {
            let spare = self.switch(turn);
            match self.run(&mut fuel, calls)? {
                Exit::Barrier => waiting.push_back((self.switch(spare), fuel)),
                Exit::Ended => {}
                other => return Ok(other),
            }
        }
        Ok(Exit::Ended)
    }
}
