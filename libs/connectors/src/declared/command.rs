//! A declared command. An argument is never split, and never taken for an option.

use std::path::Path;
use std::sync::Arc;

use guildhall_tools::{Tool, ToolError};

use super::{Arguments, Parameters, fill, items, names, plain};
use crate::programs::{Launcher, Runner};
use crate::template::{Piece, Variables};
use crate::{Fault, ToolConfig};

pub fn implement(
    mut contract: Tool,
    config: &ToolConfig,
    parameters: Parameters,
    variables: &Variables,
    folder: &Path,
    launcher: &Launcher,
) -> Result<Tool, Fault> {
    let program = match variables.pieces(config.command.as_deref().unwrap_or_default())?.as_slice() {
        [Piece::Text(path)] if path.contains('/') => folder.join(path).to_string_lossy().into_owned(),
        [Piece::Text(name)] => name.clone(),
        _ => return Err(Fault::new("`command` must name one program", "put its arguments into `args`")),
    };
    let args = config.args.iter().map(|arg| variables.pieces(arg)).collect::<Result<Vec<_>, _>>()?;
    for (index, arg) in args.iter().enumerate() {
        // Leaving any other out would shift the ones after it.
        parameters.check(arg, is_option(arg) || index + 1 == args.len())?;
    }
    let is_used = |name: &str| args.iter().flat_map(|arg| names(arg)).any(|used| used == name);
    if let Some((name, _)) = parameters.all().find(|(name, _)| !is_used(name)) {
        return Err(Fault::new(
            format!("the parameter `{name}` is not used"),
            format!("put \"{{{name}}}\" into `args`"),
        ));
    }
    let mut runner = Runner::new(config, variables, launcher)?;
    if config.sandbox {
        launcher.sandbox.require()?;
        let fixed =
            args.iter().filter_map(|arg| if let [Piece::Text(word)] = &arg[..] { Some(word.as_str()) } else { None });
        runner = runner.sandboxed().reading(fixed.chain([program.as_str()]));
        contract = runner.describe(contract, |_| Vec::new());
    }
    let command = Arc::new((runner, program, args));
    Ok(contract.timeout(command.0.backstop()).played_by(move |arguments, context| {
        let command = command.clone();
        let arguments = parameters.complete(arguments);
        async move {
            let (runner, program, args) = &*command;
            runner.run_as(&[vec![program.clone()], argv(args, &arguments)?].concat(), false, &context).await
        }
    }))
}

fn is_option(arg: &[Piece]) -> bool {
    matches!(arg.first(), Some(Piece::Text(text)) if text.starts_with('-'))
}

fn argv(args: &[Vec<Piece>], arguments: &Arguments) -> Result<Vec<String>, ToolError> {
    let mut argv = Vec::new();
    let mut options_have_ended = false;
    for arg in args {
        let words: Vec<String> = match arg.as_slice() {
            [Piece::Parameter(name)] => arguments.get(name).into_iter().flat_map(items).map(plain).collect(),
            pieces => fill(pieces, arguments, plain).into_iter().collect(),
        };
        if !options_have_ended && !is_option(arg) && words.iter().any(|word| word.starts_with('-')) {
            let name = names(arg).next().unwrap_or_default();
            return Err(ToolError::failed(format!("`{name}` cannot begin with `-`: it would be taken for an option")));
        }
        options_have_ended |= matches!(arg.as_slice(), [Piece::Text(text)] if text == "--");
        argv.extend(words);
    }
    Ok(argv)
}
