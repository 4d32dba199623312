//! Which instructions ran, and what they gave.

use super::World;
use super::capture::constant;
use super::code::Step;
use super::machine::Machine;
use super::memory::ObjectId;
use super::program::{Program, Site};
use super::scalar::Scalar;
use super::stop::Stop;
use crate::llvm::{Constant, Global, Inst, Module};
use rustc_hash::FxHashMap;

/// Which of an instruction's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    First,
    Last,
}

/// For each site that was reached, its result at each `Moment`.
#[derive(Default)]
pub(super) struct Values(Vec<Option<[Vec<Scalar>; 2]>>);

impl Values {
    pub fn reach(&mut self, site: Site) -> &mut [Vec<Scalar>; 2] {
        self.0.resize(self.0.len().max(site.index() + 1), None);
        self.0[site.index()].get_or_insert_default()
    }

    pub fn note(&mut self, step: &Step, lane: u32, value: Scalar) {
        let [first, last] = self.reach(step.site);
        if first.len() == lane as usize {
            first.push(value);
            last.push(value);
        }
        last[lane as usize] = value;
    }
}

/// It is valid until the module changes.
pub struct Recording {
    values: FxHashMap<Inst, [Vec<Scalar>; 2]>,
    globals: FxHashMap<ObjectId, Global>,
}

impl Recording {
    pub fn of(module: Module, budget: u64) -> Result<Self, Stop> {
        let program = Program::new(module, World::First)?;
        let mut machine = Machine::new(&program, budget)?;
        machine.values = Some(Values::default());
        machine.run_main()?;
        let values = program.insts().into_iter().zip(machine.values.take().unwrap_or_default().0);
        Ok(Self {
            values: values.filter_map(|(inst, values)| Some((inst, values?))).collect(),
            globals: program.globals(),
        })
    }

    pub fn has_run(&self, inst: Inst) -> bool {
        self.values.contains_key(&inst)
    }

    /// `None` if it gave nothing, or what no constant can say, such as the address of a stack slot.
    pub fn value(&self, inst: Inst, moment: Moment) -> Option<Constant> {
        let scalars = &self.values.get(&inst)?[moment as usize];
        constant(inst.ty(), scalars, &mut |object| self.globals.get(&object).copied())
    }
}
