//! Plans `GRAPH`: which named graphs a pattern is matched in.

use std::rc::Rc;

use spargebra::algebra::GraphPattern;
use spargebra::term::NamedNodePattern;

use super::{Plan, Planner, Scope};
use crate::rdf::index::{ANY, Graphs};
use crate::rdf::sparql::execute::{ActiveGraph, Batch, Expression, Flow, Join, Slot, Step};

/// Up to this many graphs of `FROM NAMED` are searched one by one.
const FEW_GRAPHS: usize = 8;

impl Planner<'_> {
    pub(super) fn add_graph(
        &mut self,
        plan: &mut Plan,
        name: NamedNodePattern,
        inner: GraphPattern,
        scope: &Scope,
    ) -> Flow {
        let variable = match name {
            NamedNodePattern::Variable(variable) => variable,
            NamedNodePattern::NamedNode(name) => {
                let id = self.context.intern(name)?;
                let is_there = match &self.named {
                    Some(named) => named.contains(&id),
                    None => self.context.index.search().exists(Graphs::Named, [ANY, ANY, ANY, id])?,
                };
                plan.steps.extend((!is_there).then(|| Step::Filter(Expression::Constant(false.into()))));
                return self.add(
                    plan,
                    inner,
                    &Scope { graph: ActiveGraph::Merge(Rc::new([id])), ..scope.clone() },
                );
            }
        };
        // Inside the pattern the variable is an ordinary one, so the graph has a variable of its own.
        let ((graph, slot), visible) = (self.hidden("graph"), self.slot(&variable));
        let mut scope = Scope { graph: ActiveGraph::Named(slot), ..scope.clone() };
        scope.outer.insert(graph.clone());
        if plan.rows.possible.contains(&variable) {
            plan.steps.push(Step::Bind(slot, Expression::Variable(visible)));
            plan.rows.possible.insert(graph);
        }
        if self.named.as_ref().is_some_and(|named| named.len() <= FEW_GRAPHS) {
            self.bind_graph(plan, &scope)?;
        }
        self.add(plan, inner, &scope)?;
        if self.named.is_some() || !self.has_graph(plan, &scope) {
            self.join_graphs(plan, slot)?;
        }
        plan.steps.push(Step::Bind(visible, Expression::Variable(slot)));
        plan.rows.estimate.bind(&variable);
        plan.rows.bind(variable);
        Ok(())
    }

    pub(super) fn has_graph(&self, plan: &Plan, scope: &Scope) -> bool {
        !matches!(scope.graph, ActiveGraph::Named(slot) if !plan.rows.certain.contains(&self.slots[slot]))
    }

    /// Inside `GRAPH ?g`, a scan finds its graph. Most other steps need to know it first.
    pub(super) fn bind_graph(&mut self, plan: &mut Plan, scope: &Scope) -> Flow {
        match scope.graph {
            ActiveGraph::Named(slot) if !self.has_graph(plan, scope) => self.join_graphs(plan, slot),
            _ => Ok(()),
        }
    }

    fn join_graphs(&mut self, plan: &mut Plan, slot: Slot) -> Flow {
        let graphs = self.named.clone().map_or_else(|| self.context.index.graph_ids(), Ok)?;
        plan.steps
            .push(Step::Join(Join::with_rows(Batch::new(graphs.len(), [(slot, graphs)]), self.context)));
        plan.rows.bind(self.slots[slot].clone());
        Ok(())
    }
}
