//! The constants and value builders of Go's standard library.

use lacuna_language::values::{Constant, Operation, Values, integer_range};

pub static VALUES: Values = Values {
    constant,
    function,
    method: |_| None,
    length_properties: &[],
    text_length: str::len,
    exact_constants: true,
    zero_values: true,
};

fn constant(path: &str) -> Option<Constant> {
    const SECOND: i128 = 1_000_000_000;
    Some(Constant::Int(match path {
        "time.Nanosecond" => 1,
        "time.Microsecond" => 1_000,
        "time.Millisecond" => 1_000_000,
        "time.Second" => SECOND,
        "time.Minute" => 60 * SECOND,
        "time.Hour" => 3_600 * SECOND,
        "unicode.MaxASCII" => 0x7f,
        "unicode.MaxLatin1" => 0xff,
        "unicode.MaxRune" | "unicode/utf8.MaxRune" => 0x10_ffff,
        "unicode/utf8.RuneSelf" => 0x80,
        "unicode/utf8.UTFMax" => 4,
        "net/http.StatusContinue" => 100,
        "net/http.StatusOK" => 200,
        "net/http.StatusMultipleChoices" => 300,
        "net/http.StatusBadRequest" => 400,
        "net/http.StatusInternalServerError" => 500,
        "math.Pi" => return Some(Constant::Float(std::f64::consts::PI)),
        "math.MaxFloat64" => return Some(Constant::Float(f64::MAX)),
        _ => integer_end(path.strip_prefix("math.")?)?,
    }))
}

/// `MaxInt`, `MinInt8`, `MaxUint32` and their kin.
fn integer_end(name: &str) -> Option<i128> {
    let (end, ty) = name.split_at_checked(3)?;
    let (bits, signed) =
        ty.strip_prefix("Int").map(|bits| (bits, true)).or_else(|| Some((ty.strip_prefix("Uint")?, false)))?;
    let bits = if bits.is_empty() { 64 } else { bits.parse().ok().filter(|bits| (8..=64).contains(bits))? };
    let (least, greatest) = integer_range(bits, signed);
    match end {
        "Min" => Some(least),
        "Max" => Some(greatest),
        _ => None,
    }
}

fn function(path: &str) -> Option<Operation> {
    Some(match path {
        "len" => Operation::Length,
        "unicode/utf8.RuneCountInString" => Operation::CharacterCount,
        "make" => Operation::Make,
        "new" => Operation::PointerToZero,
        "append" => Operation::Append,
        "min" | "math.Min" => Operation::Min,
        "max" | "math.Max" => Operation::Max,
        "math.Abs" => Operation::Abs,
        "math.Floor" => Operation::Floor,
        "math.Ceil" => Operation::Ceil,
        "strings.Repeat" | "bytes.Repeat" | "slices.Repeat" => Operation::Repeat,
        "strings.Contains" | "slices.Contains" => Operation::Contains,
        "strings.HasPrefix" => Operation::StartsWith,
        "strings.HasSuffix" => Operation::EndsWith,
        "strings.TrimSpace" => Operation::Trim,
        "strings.ToUpper" => Operation::UpperCase,
        "strings.ToLower" => Operation::LowerCase,
        // The named types are conversions.
        "slices.Clone" | "maps.Clone" | "time.Duration" | "time.Month" | "time.Weekday" | "io/fs.FileMode"
        | "os.FileMode" => Operation::Same,
        _ => return None,
    })
}
