; Where imports are inserted. The captures are described in crates/language/src/render/landmarks.rs.

(package_header (identifier) @package)

(import_header (identifier) @import.source) @import
