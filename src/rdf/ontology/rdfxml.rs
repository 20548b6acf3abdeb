//! Checks RDF/XML before it is parsed. The parser has no limit on entity expansion, reads only UTF-8, and
//! accepts a truncated file.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use super::file::term_too_large;
use crate::base::{bytes, limits};

/// The file as UTF-8, if it is whole and within the limits.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let open = |encoding| bytes::open(path).map(|file| BufReader::new(bytes::decoding(file, encoding)));
    let label = check(open(None)?)?;
    let mut text = open(label)?;
    if label.is_some() {
        text.skip_until(b'>')?;
    }
    Ok(text)
}

/// Checks the whole document, and returns the encoding that its XML declaration names.
fn check(text: impl BufRead) -> io::Result<Option<&'static Encoding>> {
    let mut reader = quick_xml::Reader::from_reader(text.take(0));
    let (mut buffer, mut entities) = (Vec::new(), Entities::default());
    let (mut label, mut depth, mut has_root) = (None, 0usize, false);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(limits::TERM_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(io::Error::other(term_too_large()));
        }
        let at = reader.error_position();
        let event = event.map_err(|cause| io::Error::other(format!("byte {at}: {cause}")))?;
        match &event {
            Event::Decl(declaration) => {
                let name = declaration.encoding().and_then(Result::ok);
                label = name.and_then(|name| Encoding::for_label(&name)).map(Encoding::output_encoding);
            }
            Event::DocType(doctype) => entities.declare(&String::from_utf8_lossy(doctype)),
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if has_root && depth == 0 => return Ok(label),
            Event::Eof => return Err(io::Error::other("the XML ends before its root element is closed")),
            _ => {}
        }
        has_root |= matches!(event, Event::Start(_) | Event::Empty(_));
        if !entities.sizes.is_empty() && matches!(event, Event::Start(_) | Event::Empty(_) | Event::Text(_)) {
            entities.expand(&String::from_utf8_lossy(&event));
        }
        if entities.added > limits::ENTITY_BYTES {
            let most = limits::ENTITY_BYTES >> 20;
            return Err(io::Error::other(format!("the XML's entities expand to more than {most} MiB")));
        }
    }
}

#[derive(Default)]
struct Entities {
    sizes: FxHashMap<String, usize>,
    /// The bytes that all entity references so far expand to.
    added: usize,
}

impl Entities {
    /// As in the parser, an entity is expanded where it is declared, from those before it.
    fn declare(&mut self, doctype: &str) {
        for declaration in doctype.split('<').filter_map(|piece| piece.strip_prefix("!ENTITY")) {
            let declaration = declaration.trim_start().trim_start_matches('%').trim_start();
            if let Some((name, value)) = declaration.split_once(|c: char| c.is_ascii_whitespace()) {
                let size = self.expand(value).saturating_add(value.len());
                self.sizes.insert(name.to_owned(), size);
            }
        }
    }

    /// Returns the bytes that the references in a text expand to, and adds them to the total.
    fn expand(&mut self, text: &str) -> usize {
        let sizes = text.split('&').skip(1).filter_map(|rest| self.sizes.get(rest.split_once(';')?.0));
        let size = sizes.copied().fold(0, usize::saturating_add);
        self.added = self.added.saturating_add(size);
        size
    }
}
