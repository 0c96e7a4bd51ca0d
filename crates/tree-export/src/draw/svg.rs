//! The finished drawing. Each level is a column, and each subtree has a horizontal band to itself.

use super::canvas::{BAR, Drawing, Frame, LINE, MARGIN, PADDING, PLAIN, Patch, QUIET, Style, TITLE};
use super::cards::{Card, cards, heading, line};
use super::{PALETTE, colour};
use crate::answer::is_boosted;
use crate::outline::Outline;

// Lengths in pixels.
const CARD_GAP: usize = 10;
/// From a card to the trunk that its branches leave.
const STEM: usize = 14;
const NARROWEST_CARD: usize = 96;

pub fn svg(outline: &Outline<'_>, depth: usize) -> String {
    let cards = cards(outline, depth);
    let columns = columns(outline, &cards);
    let mut drawing =
        Drawing { width: columns.last().map_or(0, |(x, width)| x + width + MARGIN), ..Drawing::default() };
    let classes = if is_boosted(outline.model) { &[][..] } else { &outline.model.schema().classes };
    let below_heading = drawing.add_heading(&heading(outline, depth, true));
    let top = drawing.add_legend(below_heading, classes);
    let (middles, height) = middles(outline, &cards);
    drawing.height = top + height + MARGIN;
    for (at, card) in cards.iter().enumerate() {
        let (level, y) = (outline.items[at].depth, top + middles[at]);
        if let Some(parent) = card.parent {
            let (start, end) = (columns[level - 1].0 + columns[level - 1].1, columns[level].0);
            drawing.branches.push(format!("M{start} {}h{STEM}V{y}H{end}", top + middles[parent]));
            drawing.add_branch_label(card, start + STEM + PADDING, y);
        }
        drawing.add_card(card, columns[level], y);
    }
    drawing.finish()
}

fn lines(card: &Card) -> impl Iterator<Item = (Style, &String)> {
    let bounds = card.bounds.iter().map(|text| (PLAIN, text));
    [(TITLE, &card.title)].into_iter().chain(bounds).chain(card.details.iter().map(|text| (QUIET, text)))
}

fn card_height(card: &Card) -> usize {
    lines(card).count() * LINE + BAR + 2 * PADDING
}

/// The left edge and the width of each level's cards.
fn columns(outline: &Outline<'_>, cards: &[Card]) -> Vec<(usize, usize)> {
    let mut widths = vec![(0, NARROWEST_CARD); outline.items[cards.len() - 1].depth + 1];
    for (card, item) in cards.iter().zip(&outline.items) {
        let (label, own) = &mut widths[item.depth];
        let gap = card.or_missing.then(|| QUIET.width("or missing"));
        *label = card.branch.iter().map(|text| PLAIN.width(text)).chain(gap).fold(*label, usize::max);
        *own = lines(card).map(|(style, text)| style.width(text) + 2 * PADDING).fold(*own, usize::max);
    }
    let mut end = None;
    let place = |(label, own): (usize, usize)| {
        let x = end.map_or(MARGIN, |end| end + STEM + label + 2 * PADDING);
        end = Some(x + own);
        (x, own)
    };
    widths.into_iter().map(place).collect()
}

/// The height of each card's middle, and of the whole tree. A parent is level with the middle of its trunk.
fn middles(outline: &Outline<'_>, cards: &[Card]) -> (Vec<usize>, usize) {
    let n_cards = cards.len();
    // Each band's reach above and below its card's middle, and that middle's distance below the first sibling's.
    let (mut reach, mut drop) = (vec![(0, 0); n_cards], vec![0; n_cards]);
    let shown = |at: usize| {
        Some(outline.items[at].children.clone()).filter(|all| !all.is_empty() && all.end <= n_cards)
    };
    for at in (0..n_cards).rev() {
        let half = card_height(&cards[at]).div_ceil(2);
        reach[at] = (half.max(cards[at].branch.len() * LINE), half);
        let Some(children) = shown(at) else { continue };
        for child in children.clone().skip(1) {
            drop[child] = drop[child - 1] + reach[child - 1].1 + CARD_GAP + reach[child].0;
        }
        let (first, last) = (children.start, children.end - 1);
        let half_trunk = drop[last].div_ceil(2);
        reach[at] = (reach[at].0.max(reach[first].0 + half_trunk), half.max(reach[last].1 + half_trunk));
    }
    let mut middles = vec![reach[0].0; n_cards];
    for at in 0..n_cards {
        let Some(children) = shown(at) else { continue };
        let first = middles[at] - drop[children.end - 1] / 2;
        children.for_each(|child| middles[child] = first + drop[child]);
    }
    (middles, reach[0].0 + reach[0].1)
}

impl Drawing {
    /// Adds the classes' colours on the line at `y`, and returns the height taken so far.
    fn add_legend(&mut self, mut y: usize, classes: &[String]) -> usize {
        let mut x = MARGIN;
        for (name, class) in classes.iter().take(PALETTE.len()).map(|name| line(name)).zip(0..) {
            let width = BAR + 4 + PLAIN.width(&name);
            if x > MARGIN && x + width + MARGIN > self.width {
                (x, y) = (MARGIN, y + LINE);
            }
            self.add_text(x + BAR + 4, y, PLAIN, &name);
            self.patches.push(Patch {
                x: x as f64,
                y: y - BAR,
                width: BAR as f64,
                fill: colour(class, 1.0),
                tooltip: name,
            });
            x += width + PADDING;
        }
        if classes.len() > PALETTE.len() {
            y += LINE;
            self.add_text(
                MARGIN,
                y,
                QUIET,
                &format!("{} more classes repeat these colours.", classes.len() - PALETTE.len()),
            );
        }
        y + MARGIN
    }

    fn add_branch_label(&mut self, card: &Card, x: usize, y: usize) {
        for (at, text) in card.branch.iter().enumerate() {
            self.add_text(x, y - 4 - (card.branch.len() - 1 - at) * LINE, PLAIN, text);
        }
        if card.or_missing {
            self.add_text(x, y + QUIET.size + 1, QUIET, "or missing");
        }
    }

    fn add_card(&mut self, card: &Card, (x, width): (usize, usize), middle: usize) {
        let height = card_height(card);
        let mut y = middle - height / 2;
        self.frames.push(Frame { x, y, width, height, fill: card.fill.clone(), dashed: card.folded });
        y += PADDING / 2;
        for (at, (style, text)) in lines(card).enumerate() {
            y += LINE;
            self.add_text(x + PADDING, y, style, text);
            if at == card.bounds.len() {
                self.add_bar(card, x + PADDING, y + 5, width - 2 * PADDING);
                y += BAR + 4;
            }
        }
    }

    fn add_bar(&mut self, card: &Card, x: usize, y: usize, width: usize) {
        let mut x = x as f64;
        for piece in &card.bar {
            let width = width as f64 * piece.share;
            self.patches.push(Patch {
                x,
                y,
                width,
                fill: piece.fill.clone(),
                tooltip: piece.meaning.clone(),
            });
            x += width;
        }
    }
}
