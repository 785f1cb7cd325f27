//! Numbers as mesh and point cloud files store them, in text or in binary.

/// The number in a word. Exporters that follow their locale write a decimal comma, so that is read too.
pub(crate) fn parse_number(word: &str) -> Result<f64, String> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).map_err(|_| format!("`{word:.40}` is not a number"))
}

/// The type of a binary number, with its size in bytes.
#[derive(Clone, Copy)]
pub(crate) enum Scalar {
    Float(usize),
    Signed(usize),
    Unsigned(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl Scalar {
    pub(crate) fn size(self) -> usize {
        let (Self::Float(size) | Self::Signed(size) | Self::Unsigned(size)) = self;
        size
    }

    /// The number that `bytes` starts with. There must be enough of them.
    pub(crate) fn read(self, bytes: &[u8], order: ByteOrder) -> f64 {
        let (bytes, push) = (bytes[..self.size()].iter(), |bits: u64, &byte: &u8| bits << 8 | u64::from(byte));
        let bits = if order == ByteOrder::Big { bytes.fold(0, push) } else { bytes.rev().fold(0, push) };
        let spare = 64 - 8 * self.size();
        match self {
            Self::Float(8) => f64::from_bits(bits),
            Self::Float(_) => f32::from_bits(bits as u32).into(),
            Self::Signed(_) => ((bits << spare).cast_signed() >> spare) as f64,
            Self::Unsigned(_) => bits as f64,
        }
    }
}
