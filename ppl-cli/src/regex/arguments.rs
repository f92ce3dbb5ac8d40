//! The options that every `ppl regex` command takes: how to learn, and how to print.

use std::path::PathBuf;

use clap::ValueEnum;
use ppl_infer::Config;
use ppl_input::Input;
use regex_model::learner::Fields;
use regex_model::{Answer, Dialect, Error, Examples, Learner, Options, Regex, Style, paper};

use crate::terminal::wrong_call;

#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
pub struct Learning {
    /// How many candidates to list [default: 10; 5 for teach]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..=1000))]
    top: Option<u16>,
    /// Treat capitals and small letters alike
    #[arg(short, long)]
    ignore_case: bool,
    /// The inference algorithm, such as "smc particles=500 seed=2"
    #[arg(long, value_name = "LINE")]
    infer: Option<Config>,
    /// A table of your own fields, which the learner should know beside dates, addresses and the rest
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    fields: Option<PathBuf>,
    /// Use another model than the default learner
    #[arg(long, hide_short_help = true)]
    preset: Option<Preset>,
    /// With --preset paper: how the positive examples are processed [default: the ensemble's own
    /// orders; serial with --infer]
    #[arg(long, hide_short_help = true)]
    order: Option<Order>,
    /// With --preset paper: the priors on the two search parameters [default: swapped]
    #[arg(long, hide_short_help = true)]
    alphas: Option<Alphas>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// Ouyang's model, with its three classes and its ensemble of algorithms
    Paper,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    /// One after another, shortest first
    Serial,
    /// One after another, in an order that is itself sampled
    Random,
    /// A character of each in turn
    Parallel,
    /// A run of inference for each, from the grammars of the run before
    Staged,
}

#[derive(Clone, Copy, ValueEnum)]
enum Alphas {
    /// Rules are nearly always reused
    Swapped,
    /// As the paper prints them: nonterminals are nearly always new
    Printed,
}

impl Learning {
    /// Whether it asks for something that only whole strings are learned with.
    pub fn is_for_whole_strings(&self) -> bool {
        self.ignore_case || self.preset.is_some()
    }

    pub fn options(self, default_top: u16) -> anyhow::Result<Options> {
        let learner = match self.preset {
            None if self.order.is_some() || self.alphas.is_some() => {
                return Err(wrong_call("--order and --alphas need --preset paper"));
            }
            None => Learner::Default,
            Some(Preset::Paper) => Learner::Paper(paper::Settings {
                order: self.order.map(|order| match order {
                    Order::Serial => paper::Order::Serial,
                    Order::Random => paper::Order::Random,
                    Order::Parallel => paper::Order::Parallel,
                    Order::Staged => paper::Order::Staged,
                }),
                alphas: match self.alphas {
                    None | Some(Alphas::Swapped) => paper::Alphas::Swapped,
                    Some(Alphas::Printed) => paper::Alphas::Printed,
                },
            }),
        };
        let top = self.top.unwrap_or(default_top).into();
        let fields = match &self.fields {
            Some(file) => Fields::default().extended(Input::open(Some(file))?.text())?,
            None => Fields::default(),
        };
        let options =
            Options { learner, top, infer: self.infer, ignore_case: self.ignore_case, fields };
        options.check().map_err(wrong_call)?;
        Ok(options)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Printing")]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Printing {
    /// Print for this engine, anchored unless --bare [default: bare, in the syntax that Rust and
    /// Python share]
    #[arg(long)]
    dialect: Option<Engine>,
    /// Add anchors, so that a search matches whole strings only
    #[arg(long, conflicts_with = "bare")]
    anchored: bool,
    /// Leave the anchors out, to search inside a text
    #[arg(long)]
    bare: bool,
    /// Capture the fields that vary
    #[arg(long)]
    groups: bool,
    /// Name those groups, or the one of --marked, in order
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    pub names: Vec<String>,
    /// Leave out the explanations
    #[arg(long)]
    pub brief: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    /// Rust's regex crate
    Rust,
    /// Python's re
    Python,
    /// JavaScript, with the u flag
    #[value(alias = "javascript")]
    Js,
    /// POSIX extended syntax, for grep -E
    Ere,
    /// PCRE in UTF mode, for grep -P
    Pcre,
}

impl Printing {
    /// The answer to `examples`, spelled as it is to be printed.
    pub fn learn(&self, examples: &Examples, options: &Options) -> Result<Answer, Error> {
        regex_model::learn(examples, options)?.spellable(self.style())
    }

    pub fn style(&self) -> Style {
        let dialect = match self.dialect {
            None | Some(Engine::Rust) => Dialect::Rust,
            Some(Engine::Python) => Dialect::Python,
            Some(Engine::Js) => Dialect::JavaScript,
            Some(Engine::Ere) => Dialect::Ere,
            Some(Engine::Pcre) => Dialect::Pcre,
        };
        let anchored = self.anchored || (self.dialect.is_some() && !self.bare);
        Style { dialect, anchored, groups: self.groups || !self.names.is_empty() }
    }

    /// The pattern, without delimiters.
    pub fn pattern(&self, regex: &Regex) -> Result<String, Error> {
        self.style().named(regex, &self.names)
    }

    /// What a person pastes.
    pub fn literal(&self, regex: &Regex) -> Result<String, Error> {
        Ok(self.style().delimited(self.pattern(regex)?))
    }
}
