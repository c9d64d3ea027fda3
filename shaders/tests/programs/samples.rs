//! Counts, from naga's IR, the most texture samples that a pixel can take.

use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, Module, ShaderStage, Statement};

/// The most fetches that any fragment shader makes from the textures whose names `counts` accepts. `None` if a
/// loop that fetches has no constant bound.
pub fn most(module: &Module, counts: fn(&str) -> bool) -> Option<u32> {
    let mut fragments = module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Fragment);
    fragments.try_fold(0, |most, entry| {
        Some(Counter { module, function: &entry.function, counts, counted_arguments: &[] }.whole()?.max(most))
    })
}

#[derive(Clone, Copy)]
struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    counts: fn(&str) -> bool,
    /// For each argument that is a texture, whether the caller passed one that counts.
    counted_arguments: &'a [bool],
}

impl Counter<'_> {
    fn whole(self) -> Option<u32> {
        self.block(&self.function.body)
    }

    fn block(self, block: &Block) -> Option<u32> {
        block.iter().map(|statement| self.statement(statement)).sum()
    }

    fn statement(self, statement: &Statement) -> Option<u32> {
        match statement {
            Statement::Emit(range) => Some(range.clone().filter(|&emitted| self.is_fetch(emitted)).count() as u32),
            Statement::Block(block) => self.block(block),
            Statement::If { accept, reject, .. } => Some(self.block(accept)?.max(self.block(reject)?)),
            Statement::Switch { cases, .. } => {
                cases.iter().try_fold(0, |most, case| Some(self.block(&case.body)?.max(most)))
            }
            Statement::Call { function, arguments, .. } => {
                let counted_arguments = &Vec::from_iter(arguments.iter().map(|&argument| self.is_counted(argument)));
                Counter { function: &self.module.functions[*function], counted_arguments, ..self }.whole()
            }
            Statement::Loop { body, continuing, .. } => match self.block(body)? + self.block(continuing)? {
                0 => Some(0),
                each => Some(each * self.turns(body, continuing)?),
            },
            _ => Some(0),
        }
    }

    fn is_fetch(self, expression: Handle<Expression>) -> bool {
        match self.function.expressions[expression] {
            Expression::ImageSample { image, .. } | Expression::ImageLoad { image, .. } => self.is_counted(image),
            _ => false,
        }
    }

    fn is_counted(self, texture: Handle<Expression>) -> bool {
        match self.function.expressions[texture] {
            Expression::GlobalVariable(global) => {
                self.module.global_variables[global].name.as_deref().is_none_or(self.counts)
            }
            Expression::FunctionArgument(index) => self.counted_arguments.get(index as usize) != Some(&false),
            _ => true,
        }
    }

    /// Understands only `for (var i = A; i < B; i += C)`, or with `<=`, where nothing else changes `i`.
    fn turns(self, body: &Block, continuing: &Block) -> Option<u32> {
        let expressions = &self.function.expressions;
        let guard = body.iter().find(|statement| !matches!(statement, Statement::Emit(_)))?;
        let Statement::If { condition, reject, .. } = guard else { return None };
        let [Statement::Break] = reject[..] else { return None };
        let Expression::Binary { op, left, right: limit } = expressions[*condition] else { return None };
        let Expression::Load { pointer: counter } = expressions[left] else { return None };
        let Expression::LocalVariable(variable) = expressions[counter] else { return None };
        let end = match op {
            BinaryOperator::Less => self.constant(limit)?,
            BinaryOperator::LessEqual => self.constant(limit)? + 1,
            _ => return None,
        };

        let [stepped] = stores(continuing, counter)[..] else { return None };
        let Expression::Binary { op: BinaryOperator::Add, right: step, .. } = expressions[stepped] else { return None };
        let step = u32::try_from(self.constant(step)?).ok().filter(|&step| step > 0)?;
        let others = stores(&self.function.body, counter).into_iter().filter(|&value| value != stepped);
        let starts = others.chain(self.function.local_variables[variable].init).map(|start| self.constant(start));
        let start = starts.collect::<Option<Vec<_>>>()?.into_iter().min().unwrap_or(0);
        stores(body, counter).is_empty().then(|| ((end - start).max(0) as u32).div_ceil(step))
    }

    fn constant(self, expression: Handle<Expression>) -> Option<i64> {
        let value = match &self.function.expressions[expression] {
            Expression::Constant(named) => &self.module.global_expressions[self.module.constants[*named].init],
            other => other,
        };
        match *value {
            Expression::Literal(Literal::I32(value)) => Some(value.into()),
            Expression::Literal(Literal::U32(value)) => Some(value.into()),
            _ => None,
        }
    }
}

/// Every value that `block` may write to `variable`. Handing it to a function counts as writing something unknown.
fn stores(block: &Block, variable: Handle<Expression>) -> Vec<Handle<Expression>> {
    let within = |statement: &Statement| match statement {
        Statement::Store { pointer, value } if *pointer == variable => vec![*value],
        Statement::Call { arguments, .. } if arguments.contains(&variable) => vec![variable],
        Statement::Block(block) => stores(block, variable),
        Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
            [stores(a, variable), stores(b, variable)].concat()
        }
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| stores(&case.body, variable)).collect(),
        _ => Vec::new(),
    };
    block.iter().flat_map(within).collect()
}
