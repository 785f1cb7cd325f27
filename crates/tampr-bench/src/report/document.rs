//! A report, apart from the form that it is written in.

use maud::{DOCTYPE, PreEscaped, html};

/// Headings, paragraphs, tables and plots.
#[derive(Clone, Debug)]
pub struct Document {
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(super) enum Block {
    Heading(String),
    Text(String),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
    Figure {
        text: String,
        file: String,
        svg: String,
    },
}

impl Document {
    /// A page that loads nothing else.
    pub fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (self.title) " · tampr" }
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
                    h1 { (self.title) }
                    @for block in &self.blocks {
                        @match block {
                            Block::Heading(text) => h2 { (text) },
                            Block::Text(text) => p { (text) },
                            Block::Figure { text, svg, .. } => { p { (text) } .wide { (PreEscaped(svg)) } },
                            Block::Table(rows) => .wide { table {
                                @for (index, row) in rows.iter().enumerate() {
                                    tr .first[index > 0 && rows[index - 1][0] != row[0]] {
                                        @for cell in row { @if index == 0 { th { (cell) } } @else { td { (cell) } } }
                                    }
                                }
                            } },
                        }
                    }
                }
            }
        };
        page.into_string()
    }

    /// Markdown that looks for the [`figures`](Self::figures) in `folder`, which is relative to it.
    pub fn to_markdown(&self, folder: &str) -> String {
        let row =
            |cells: &Vec<String>| cells.iter().map(|cell| format!("| {} ", literal(cell))).collect::<String>() + "|";
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("## {}", literal(text)),
            Block::Text(text) => literal(text),
            Block::Figure { text, file, .. } => format!("{text}\n\n![{text}](<{folder}/{file}>)"),
            Block::Table(rows) => {
                let mut lines: Vec<String> = rows.iter().map(row).collect();
                lines.insert(1, "| --- ".repeat(rows[0].len()) + "|");
                lines.join("\n")
            }
        };
        self.blocks.iter().map(block).fold(format!("# {}\n", self.title), |text, block| format!("{text}\n{block}\n"))
    }

    /// The name and the SVG of each plot.
    pub fn figures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Figure { file, svg, .. } => Some((file.as_str(), svg.as_str())),
            _ => None,
        })
    }

    /// All but the plots, for a terminal.
    pub fn to_text(&self) -> String {
        let mut paragraphs = Vec::new();
        for block in &self.blocks {
            match block {
                Block::Heading(text) | Block::Text(text) => paragraphs.push(printable(text)),
                Block::Table(rows) => paragraphs.push(aligned(rows)),
                // Its heading goes with it.
                Block::Figure { .. } => _ = paragraphs.pop(),
            }
        }
        paragraphs.join("\n\n")
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(80);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{:width$}  ", printable(cell)));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Text that Markdown shows as it is.
fn literal(text: &str) -> String {
    let escaped = |letter: char| "\\`*_[]<>|&#~$".contains(letter).then_some('\\').into_iter().chain([letter]);
    printable(text).chars().flat_map(escaped).collect()
}
