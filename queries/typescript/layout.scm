; Where tests and imports are inserted. The captures are described in crates/language/src/render/landmarks.rs.

(program (statement) @statement)

(program (import_statement source: (string) @import.source) @import)

(named_imports) @import.list

(import_specifier) @import.item

(program
  (lexical_declaration
    (variable_declarator
      value: (call_expression
        function: (identifier) @_callee
        arguments: (arguments (string) @import.source)))) @import
  (#eq? @_callee "require"))

(program (lexical_declaration (variable_declarator name: (object_pattern (_) @import.item) @import.list)))
