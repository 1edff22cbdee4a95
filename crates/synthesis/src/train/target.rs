//! What a net's outputs stand for: a column of numbers, or a column of classes.

use super::cells::number_in;

/// The temperature of the softmax that turns the outputs of classes into their probabilities: a lead of
/// this much makes a class e times as likely as another. Stored nets rely on this value.
pub(super) const TEMPERATURE: f64 = 0.04;

/// A column that the net gives: one output, or outputs named `COLUMN=LABEL` of which the highest wins.
#[derive(Debug, Clone)]
pub struct Target {
    /// The name of the column.
    pub column: String,
    /// The indices of its outputs in the scenario.
    pub outputs: Vec<usize>,
    /// The label of each of those outputs; empty for a number.
    pub classes: Vec<String>,
    /// The labels as numbers, if that is what they all are; else empty.
    pub class_numbers: Vec<f64>,
}

impl Target {
    /// The targets of a scenario whose outputs have these names. Two or more outputs that share a
    /// `COLUMN=` are the classes of one target.
    pub(super) fn of_outputs(names: &[String]) -> Vec<Self> {
        let column_of = |name: &'_ String| name.split_once('=').map(|(column, _)| column.to_owned());
        let mut sizes = std::collections::HashMap::new();
        names.iter().filter_map(column_of).for_each(|column| *sizes.entry(column).or_insert(0) += 1);

        let mut targets: Vec<Self> = Vec::new();
        for (output, name) in names.iter().enumerate() {
            let class = name.split_once('=').filter(|(column, _)| sizes[*column] > 1);
            let column = class.map_or(name.as_str(), |(column, _)| column);
            let is_its_own =
                |target: &Self| class.is_some() && target.has_classes() && target.column == column;
            let index = targets.iter().position(is_its_own).unwrap_or_else(|| {
                let (outputs, classes, class_numbers) = Default::default();
                targets.push(Self { column: column.into(), outputs, classes, class_numbers });
                targets.len() - 1
            });
            targets[index].outputs.push(output);
            targets[index].classes.extend(class.map(|(_, label)| label.to_owned()));
        }
        targets.iter_mut().for_each(Self::settle_type);
        targets
    }

    /// The names of the outputs for a column of classes. Labels that are text, though they all look like
    /// numbers, are put in quotes so that they come back as text.
    pub(super) fn output_names(column: &str, labels: &[String], are_text: bool) -> Vec<String> {
        let quote = if are_text && labels.iter().all(|label| number_in(label).is_some()) { "\"" } else { "" };
        labels.iter().map(|label| format!("{column}={quote}{label}{quote}")).collect()
    }

    /// Reads the type of the labels from their spelling in [`Self::output_names`].
    fn settle_type(&mut self) {
        let numbers = self.classes.iter().map(|label| number_in(label));
        self.class_numbers = numbers.collect::<Option<_>>().unwrap_or_default();
        let unquote = |label: &String| {
            let inner = label.strip_prefix('"')?.strip_suffix('"')?;
            number_in(inner).map(|_| inner.to_owned())
        };
        if let Some(unquoted) = self.classes.iter().map(unquote).collect() {
            self.classes = unquoted;
        }
    }

    /// Whether it is a column of classes, not of numbers.
    pub fn has_classes(&self) -> bool {
        !self.classes.is_empty()
    }

    /// The number, or the index of the class, that the outputs' values stand for. `None` if any of its
    /// outputs has no value.
    pub fn decide(&self, value_of: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        let (mut winner, mut highest) = (0, f64::NEG_INFINITY);
        for (class, &output) in self.outputs.iter().enumerate() {
            let value = value_of(output)?;
            if value > highest {
                (winner, highest) = (class, value);
            }
        }
        Some(if self.has_classes() { winner as f64 } else { highest })
    }

    /// The probability of each class. `None` for a number, or if any of its outputs has no value.
    pub fn probabilities(&self, value_of: impl Fn(usize) -> Option<f64>) -> Option<Vec<f64>> {
        let logits = self.outputs.iter().map(|&output| Some(value_of(output)? / TEMPERATURE));
        let mut values: Vec<_> = logits.collect::<Option<_>>().filter(|_| self.has_classes())?;
        softmax(&mut values);
        Some(values)
    }
}

/// Replaces logits by the probabilities that they stand for, and returns ln Σ exp(logit).
pub(super) fn softmax(logits: &mut [f64]) -> f64 {
    let highest = logits.iter().copied().fold(f64::MIN, f64::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - highest).exp());
    let total: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|odds| *odds /= total);
    highest + total.ln()
}

/// The cross-entropy of `logits` when the true class is `class`. They are replaced by its derivatives.
pub(super) fn cross_entropy(logits: &mut [f64], class: usize) -> f64 {
    let of_class = logits[class];
    let loss = softmax(logits) - of_class;
    logits[class] -= 1.0;
    loss
}
