//! Writes a module's debug information, once all its functions are in the output.

use faro_dwarf::DebugInfo;
use faro_ir::{Error, Module, Result};
use faro_mc::{Compression, Format, Fragment, Image};

use crate::session::Session;
use crate::worker::finish;
use crate::{DebugCompression, Options};

/// `None` if the module has none.
pub fn read<'a>(module: &'a Module, options: &'a Options) -> Result<Option<DebugInfo<'a>>> {
    let split_file = options.split_dwarf_file.as_ref();
    DebugInfo::new(module, split_file.map(|path| path.as_os_str().as_encoded_bytes()))
}

/// Returns the `.dwo` file, if the options ask for one.
pub fn write(session: &Session, output: &mut faro_mc::Output) -> Result<Option<Image>> {
    let compression = session.options.debug_compression.map(|kind| match kind {
        DebugCompression::Zlib => Compression::Zlib,
        DebugCompression::Zstd => Compression::Zstd,
    });
    output.compress_debug_sections(compression);
    let new_fragment = || {
        let mut fragment = Fragment::new(session.globals.symbols(), session.format);
        // Functions, module assembly and data have the numbers below this.
        fragment.begin(session.reader.module().globals.len() as u32 + 2);
        fragment
    };
    let is_apart = session.options.extract_split_dwarf && session.format == Format::Object;
    let mut split = is_apart.then(new_fragment);
    if let Some(info) = session.debug {
        let mut fragment = new_fragment();
        info.write(output, &mut fragment, split.as_mut(), faro_module::is_emitted)?;
        output.append(finish(&mut fragment)?);
    }
    let Some(mut split) = split else { return Ok(None) };
    let image = Image::of_fragment(finish(&mut split)?, compression);
    image.map(Some).map_err(|error| Error::unplaced(error.to_string()))
}
