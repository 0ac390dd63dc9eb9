//! Checks that ten times the input costs about ten times as much, for each way in which a project can be large.

use std::fs;

use anyhow::Result;
use itertools::Itertools;

use crate::process::{Cost, Lacuna};

type Files = Vec<(String, String)>;
type Make = fn(usize) -> Files;

const SHAPES: [(&str, usize, Make); 9] = [
    ("files", 300, modules),
    ("overloads of one name", 300, overloads),
    ("tests in one Java file", 500, java_tests),
    ("Java tests that each mock", 500, mocking_tests),
    ("Java tests that change a static", 500, static_tests),
    ("Java tests that each have a helper", 500, helper_tests),
    ("suites that each have a hook", 500, hooked_suites),
    ("tests in one TypeScript file", 500, typescript_tests),
    ("tests in one Go file", 500, go_tests),
];

pub fn run(lacuna: Lacuna) -> Result<()> {
    for (what, size, make) in SHAPES {
        let small = cost(lacuna, make(size))?;
        let large = cost(lacuna, make(size * 10))?;
        let time = large.seconds / small.seconds;
        let memory = large.megabytes / small.megabytes;
        let what = format!("{size} to {} {what}", size * 10);
        println!("{what:<48} {time:>5.1} × the time ({:.2} s)  {memory:>4.1} × the memory", large.seconds);
    }
    Ok(())
}

fn cost(lacuna: Lacuna, files: Files) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        fs::write(path, text)?;
    }
    Cost::best_of_three(|| lacuna.check(folder.path(), &["--no-cache"]))
}

/// A project in which each module uses an earlier one, and has a test that mocks another.
fn modules(count: usize) -> Files {
    let module = |n: usize| {
        let used = n / 2;
        let mocked = n / 3;
        let source = format!(
            "import {{ fee{used} as base }} from './m{used}';
            export function fee{n}(weight: number): number {{
              if (weight < {n}) throw new Error('too light');
              return base(weight) + {n};
            }}"
        );
        let test = format!(
            "import {{ expect, it, vi }} from 'vitest';
            import {{ fee{n} }} from './m{n}';
            vi.mock('./m{mocked}');
            it('charges for {n}', () => {{ expect(fee{n}({n})).toBe({mocked}); }});"
        );
        [(format!("src/m{n}.ts"), source), (format!("src/m{n}.test.ts"), test)]
    };
    (0..count / 2).flat_map(module).collect()
}

fn overloads(count: usize) -> Files {
    let each = |line: fn(usize) -> String| (0..count).map(line).join("\n");
    let source = each(|n| format!("static class N{n} {{}}\nint visit(N{n} node) {{ return node.hashCode() + {n}; }}"));
    let tests = each(|n| format!("@Test void visits{n}() {{ assertEquals({n}, new Shop().visit(new Shop.N{n}())); }}"));
    java(&source, &tests)
}

fn java_tests(count: usize) -> Files {
    let test = |n| format!("@Test void charges{n}() {{ shop = new Shop(); assertEquals({n}, shop.fee({n})); }}");
    let tests = format!("Shop shop;\n{}", (0..count).map(test).join("\n"));
    java("int fee(int weight) { if (weight < 3) throw new IllegalArgumentException(); return weight; }", &tests)
}

fn mocking_tests(count: usize) -> Files {
    let test = |n| {
        let stub = format!("shop = mock(Shop.class); when(shop.fee({n})).thenReturn({n});");
        format!("@Test void charges{n}() {{ {stub} assertEquals({n}, shop.fee({n})); }}")
    };
    java("int fee(int weight) { return weight; }", &format!("Shop shop;\n{}", (0..count).map(test).join("\n")))
}

fn static_tests(count: usize) -> Files {
    let test = |n| format!("@Test void charges{n}() {{ count++; assertEquals({n}, new Shop().fee(count)); }}");
    java(
        "int fee(int weight) { return weight * 2; }",
        &format!("static int count;\n{}", (0..count).map(test).join("\n")),
    )
}

fn helper_tests(count: usize) -> Files {
    let test = |n| {
        let helper = format!("void check{n}(int fee) {{ assertEquals({n}, fee); }}");
        format!("@Test void charges{n}() {{ check{n}(new Shop().fee({n})); }}\n{helper}")
    };
    java("int fee(int weight) { return weight * 2; }", &(0..count).map(test).join("\n"))
}

fn hooked_suites(count: usize) -> Files {
    let suite = |n| {
        let test = format!("it('charges {n}', () => {{ expect(fee(weight)).toBe({n}); }});");
        format!("describe('{n}', () => {{ let weight; beforeEach(() => {{ weight = {n}; }}); {test} }});")
    };
    vec![
        ("shop.ts".into(), "export const fee = (weight: number) => weight * 2;".into()),
        ("shop.test.ts".into(), format!("import {{ fee }} from './shop';\n{}", (0..count).map(suite).join("\n"))),
    ]
}

fn java(members: &str, tests: &str) -> Files {
    let imports = "import org.junit.jupiter.api.Test;
        import static org.junit.jupiter.api.Assertions.*;
        import static org.mockito.Mockito.*;";
    vec![
        ("src/main/java/Shop.java".into(), format!("class Shop {{\n{members}\n}}\n")),
        ("src/test/java/ShopTest.java".into(), format!("{imports}\nclass ShopTest {{\n{tests}\n}}\n")),
    ]
}

fn typescript_tests(count: usize) -> Files {
    let source = "export function fee(weight: number, rate: () => number) { return weight < 3 ? 0 : rate(); }";
    let test =
        |n| format!("it('charges {n}', () => {{ rate.mockReturnValue({n}); expect(fee({n}, rate)).toBe({n}); }});");
    let head = "import { fee } from './shop';\nlet rate;\nbeforeEach(() => { rate = jest.fn(); });";
    vec![
        ("shop.ts".into(), source.into()),
        ("shop.test.ts".into(), format!("{head}\n{}", (0..count).map(test).join("\n"))),
    ]
}

fn go_tests(count: usize) -> Files {
    let source = "package shop\nfunc Fee(weight int) int {\nif weight < 3 {\nreturn 0\n}\nreturn weight\n}\n";
    let test = |n| format!("func TestFee{n}(t *testing.T) {{\nif got := Fee({n}); got != {n} {{\nt.Error(got)\n}}\n}}");
    let tests = format!("package shop\nimport \"testing\"\n{}\n", (0..count).map(test).join("\n"));
    vec![("go.mod".into(), "module shop\n".into()), ("shop.go".into(), source.into()), ("shop_test.go".into(), tests)]
}
