; Where imports are inserted. The captures are described in src/lang/render/landmarks.rs.

(package_header (identifier) @package)

(import_header (identifier) @import.source) @import
