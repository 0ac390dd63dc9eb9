; Where tests and imports are inserted. The captures are described in crates/language/src/render/landmarks.rs.

(package_declaration) @package

(import_declaration [(identifier) (scoped_identifier)] @import.source) @import

(program
  (class_declaration
    name: (identifier) @container.name
    body: (class_body "}" @container.end)) @container)
