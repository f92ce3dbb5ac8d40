//! Extraction: a field, and just enough of the text around it, from lines in which it is marked.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use ppl_input::Text;

use crate::{CharSet, Error, Examples, Options, Regex, Style, learner};

/// How many regexes for the field are tried, and how many steps of context on each side.
const FIELDS: usize = 16;
const STEPS: [usize; 2] = [6, 3];
/// The most branches in one side's context, and the most regexes that are tried on the lines.
const MAX_BRANCHES: usize = 6;
const MAX_TRIES: usize = 1200;
/// The prior odds of one more step or branch of context, and of a first step that names the field.
const STEP: f64 = 0.2;
const LABEL: f64 = 2.0;
/// The chance that a line is marked wrongly, and how many such lines a regex may claim.
const SLIP: f64 = 1e-7;
const MAX_SLIPS: usize = 3;

/// Lines in which the wanted text is marked as `{{…}}`. What is not marked is not wanted.
///
/// ```
/// use regex_model::{Marked, Options, Style};
///
/// let lines = "sshd[{{24200}}]: closed port 22\ncron[{{871}}]: ran 3 jobs\nkernel: 5 pages\n";
/// let marked = Marked::read(ppl_input::Input::from_bytes("marked.txt", lines).text())?;
/// let best = &marked.learn(&Options::default())?[0];
/// assert_eq!(best.pattern(Style::default(), Some("pid"))?, r"\[(?P<pid>[0-9]+)\]");
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Marked(Vec<MarkedLine>);

#[derive(Clone, Debug)]
struct MarkedLine {
    number: u64,
    text: String,
    marks: Vec<Range<usize>>,
}

/// A regex for a search, whose one group is the field.
#[derive(Clone, Debug, PartialEq)]
pub struct Extractor {
    /// What the group matches.
    pub field: Regex,
    /// Its share of the probability of those that were found.
    pub probability: f64,
    /// The numbers of the lines in which it does not find exactly what is marked.
    pub wrong_lines: Vec<u64>,
    sides: [Side; 2],
}

/// The ways in which the text on one side may go, each with whether it reaches the line's edge.
type Side = Vec<(Regex, bool)>;

impl Marked {
    /// The most lines.
    pub const MAX_LINES: usize = 10_000;

    /// Reads the lines. A line may have any number of marks.
    ///
    /// # Errors
    /// If a mark is empty or not closed, there is none at all, or a limit is passed.
    pub fn read(mut file: Text) -> Result<Self, Error> {
        let (input, mut lines) = (file.name().to_owned(), Vec::new());
        while let Some(line) = file.next_line()? {
            let in_file = |fault| Error::InFile {
                input: input.clone(),
                line: line.line,
                fault: Box::new(fault),
            };
            if lines.len() == Self::MAX_LINES {
                let why = format!("the marked lines pass the limit of {}", Self::MAX_LINES);
                return Err(in_file(Error::Malformed(why)));
            }
            lines.push(MarkedLine::parse(line.line, line.text).map_err(in_file)?);
        }
        if lines.iter().all(|line| line.marks.is_empty()) {
            let why = "nothing is marked: write the wanted text as {{text}}";
            return Err(Error::Malformed(format!("{}: {why}", ppl_input::visible(&input))));
        }
        Ok(Self(lines))
    }

    /// The likeliest extractors, best first. There are none if nothing simple tells the marked text
    /// from the rest. It uses the `top`, `infer` and `fields` of `options`.
    ///
    /// # Errors
    /// As [`learn`](crate::learn()).
    pub fn learn(&self, options: &Options) -> Result<Vec<Extractor>, Error> {
        options.check()?;
        let marks = || {
            self.0.iter().flat_map(|line| line.marks.iter().map(move |mark| (&*line.text, mark)))
        };
        let values = marks().map(|(text, mark)| &text[mark.clone()]);
        let examples = Examples::with_unchecked([""; 0], values, [""; 0])?;
        // Values in lines are what a log has: their lengths say little, and they often repeat.
        let fields = learner::learn(
            &examples,
            &options.fields,
            Some("log"),
            FIELDS,
            options.infer.as_ref(),
        )?;
        let sides = [true, false].map(|is_before| {
            let text = |(text, mark): (&'_ str, &Range<usize>)| {
                if is_before {
                    text[..mark.start].chars().rev().collect()
                } else {
                    text[mark.end..].chars().collect()
                }
            };
            contexts(&marks().map(text).collect::<Vec<Vec<char>>>(), is_before)
        });

        let mut tries = Vec::new();
        for candidate in fields.candidates.iter().filter(|it| it.contradicts.is_empty()) {
            let Some(field) = candidate.regex.safe_spelling().filter(|it| !it.is_nullable()) else {
                continue;
            };
            let field = field.searchable(examples.positive());
            for (before, after) in
                sides[0].iter().flat_map(|it| sides[1].iter().map(move |after| (it, after)))
            {
                let (probability, sides) = (
                    candidate.probability * before.1 * after.1,
                    [before.0.clone(), after.0.clone()],
                );
                tries.push(Extractor {
                    field: field.clone(),
                    probability,
                    wrong_lines: Vec::new(),
                    sides,
                });
            }
        }
        tries.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let (mut found, mut right) = (Vec::new(), 0);
        for mut extractor in tries.into_iter().take(MAX_TRIES) {
            let finder = regex::Regex::new(&extractor.pattern(Style::default(), None)?)?;
            let wrong = self.0.iter().filter(|line| {
                let spans = finder.captures_iter(&line.text).filter_map(|found| found.get(1));
                !spans.map(|span| span.range()).eq(line.marks.iter().cloned())
            });
            extractor.wrong_lines = wrong.map(|line| line.number).take(MAX_SLIPS + 1).collect();
            let slips = extractor.wrong_lines.len();
            extractor.probability *= SLIP.powi(slips as i32);
            found.extend((slips <= MAX_SLIPS.min(self.0.len() / 4)).then_some(extractor));
            right += usize::from(slips == 0);
            if right >= options.top.max(20) {
                break;
            }
        }
        found.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        let total: f64 = found.iter().map(|it| it.probability).sum();
        found.truncate(options.top);
        for extractor in &mut found {
            extractor.probability /= total;
        }
        Ok(found)
    }
}

impl MarkedLine {
    fn parse(number: u64, mut rest: &str) -> Result<Self, Error> {
        crate::examples::check_limits(rest, 0)?;
        let (mut text, mut marks) = (String::new(), Vec::new());
        while let Some(open) = rest.find("{{") {
            // In `{{{a}}}`, as in `{"id":{{7}}}`, the outer braces are the line's own.
            let open =
                open + rest[open + 2..].len() - rest[open + 2..].trim_start_matches('{').len();
            let Some((value, after)) = rest[open + 2..]
                .split_once("}}")
                .filter(|it| !it.0.is_empty() && !it.0.contains("{{"))
            else {
                return Err(Error::Malformed("a mark must be {{, some text and }}".into()));
            };
            text += &rest[..open];
            marks.push(text.len()..text.len() + value.len());
            text += value;
            rest = after;
        }
        Ok(Self { number, text: text + rest, marks })
    }
}

/// The contexts that fit all of `texts`, which run away from the marks, each with its prior odds.
fn contexts(texts: &[Vec<char>], is_before: bool) -> Vec<(Side, f64)> {
    let steps: Vec<Vec<&[char]>> = texts.iter().map(|text| steps(text)).collect();
    let mut sides = IndexMap::from([(Side::new(), 1.0)]);
    let mut add = |side: IndexSet<(Regex, bool)>, odds: f64| {
        if side.len() <= MAX_BRANCHES {
            let odds = odds * STEP.powi(side.len() as i32 - 1);
            sides.entry(side.into_iter().collect()).or_insert(odds);
        }
    };
    let spell = |chars: &[char], keeps_words: bool| {
        let runs = chars.chunk_by(|&a, &b| kind(a) == kind(b));
        let regex = Regex::concat(runs.map(|run| run_of(run, keeps_words)));
        if is_before { regex.reversed() } else { regex }
    };
    // A word before the field, or a bracket on either side, says what it is better than chance can.
    let is_label = steps.iter().all(|own| {
        own.first() == steps[0].first()
            && own.first().is_some_and(|step| {
                is_before || "])}>\"'".contains(step[0]) || step[0].is_alphabetic()
            })
    });
    for count in 1..=STEPS[usize::from(!is_before)] {
        let odds = if is_label { LABEL } else { STEP } * STEP.powi(count as i32 - 1);
        for (keeps_words, odds) in [(true, odds), (false, odds * STEP)] {
            let branch = |own: &Vec<&[char]>| {
                (spell(&own[..count.min(own.len())].concat(), keeps_words), own.len() < count)
            };
            add(steps.iter().map(branch).collect(), odds);
        }
    }
    // The next character alone, whatever follows it.
    add(
        texts
            .iter()
            .map(|text| (spell(&text[..text.len().min(1)], true), text.is_empty()))
            .collect(),
        STEP / 2.0,
    );
    sides.into_iter().collect()
}

/// Parts a text into words, numbers and marks. Spaces, `=`, `:` and quotes mean little by
/// themselves, so each goes with the next part.
fn steps(text: &[char]) -> Vec<&[char]> {
    let leads_on = |c: char| c.is_whitespace() || "=:\"'".contains(c);
    text.chunk_by(|&a, &b| leads_on(a) || a.is_alphanumeric() && kind(a) == kind(b))
        .take(STEPS[0])
        .collect()
}

fn kind(c: char) -> char {
    match c {
        '0'..='9' => '0',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    }
}

/// A number stands for any number, and a word for any word unless it is kept.
fn run_of(run: &[char], keeps_words: bool) -> Regex {
    let own: CharSet = run.iter().copied().collect();
    match kind(run[0]) {
        '0' => Regex::Set(CharSet::range('0', '9')).repeat(1, None),
        'a' if !keeps_words => {
            Regex::Set(own.union(&CharSet::from_iter(['a'..='z', 'A'..='Z']))).repeat(1, None)
        }
        ' ' if run.len() > 1 => Regex::Set(own).repeat(1, None),
        _ => Regex::concat(run.iter().copied().map(Regex::char)),
    }
}

impl Extractor {
    /// The pattern in the dialect of `style`, with the field as its first group, under `name` if given.
    ///
    /// # Errors
    /// For POSIX syntax, in which other groups would capture too, and for a name that is no identifier.
    pub fn pattern(&self, style: Style, name: Option<&str>) -> Result<String, Error> {
        let side = |side: &Side, edged: &dyn Fn(String) -> String| {
            let branch = |(regex, is_at_edge): &(Regex, bool)| {
                style.uncaptured(regex).map(|it| if *is_at_edge { edged(it) } else { it })
            };
            let branches = side.iter().map(branch).collect::<Result<Vec<_>, _>>()?;
            Ok::<_, Error>(if branches.len() > 1 {
                format!("(?:{})", branches.join("|"))
            } else {
                branches.concat()
            })
        };
        let before = side(&self.sides[0], &|text| format!("^{text}"))?;
        let after = side(&self.sides[1], &|text| format!("{text}$"))?;
        Ok(format!("{before}{}{after}", style.captured(&self.field, name)?))
    }
}
