; Where tests and imports are inserted. The captures are described in crates/language/src/render/landmarks.rs.

(package_clause) @package

(import_declaration) @import

(import_spec_list) @import.list

(import_spec) @import.item
