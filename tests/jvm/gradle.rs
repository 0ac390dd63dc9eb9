use crate::{PRICE, commands};

/// The commands for one new test file.
fn run(script: &str, test: &str, annotation: &str) -> Vec<String> {
    let files = [("settings.gradle", ""), ("build.gradle", script), ("src/main/java/shop/Price.java", PRICE)];
    commands(&files, &[(test, annotation)])
}

#[test]
fn a_source_set_goes_to_the_task_that_runs_its_classes() {
    let suite = "testing { suites { integrationTest(JvmTestSuite) { } } }";
    let groovy = "sourceSets { intTest { } }\ntask slow(type: Test) {\n\
                  testClassesDirs = sourceSets.intTest.output.classesDirs\n}";
    let kotlin = "val it = tasks.register<Test>(\"flows\") {\n\
                  testClassesDirs = sourceSets[\"intTest\"].output.classesDirs\n}";
    let moved = "sourceSets { e2e { java.srcDir 'src/it/java' } }\ntasks.register('journeys', Test) {\n\
                 testClassesDirs = sourceSets.e2e.output.classesDirs\n}";
    let joined = "sourceSets.test.java.srcDirs += 'src/it/java'";
    for (script, set, task) in [
        (suite, "test", "test"),
        (suite, "integrationTest", "integrationTest"),
        (suite, "integration-test", "integrationTest"),
        (groovy, "test", "test"),
        (groovy, "intTest", "slow"),
        (kotlin, "intTest", "flows"),
        (moved, "it", "journeys"),
        (joined, "it", "test"),
    ] {
        let found = run(script, &format!("src/{set}/java/shop/FlowTest.java"), "");
        assert_eq!(found, [format!(".: gradle :{task} --tests=shop.FlowTest")], "{script}");
    }
}

#[test]
fn a_class_that_the_test_task_filters_out_goes_to_the_task_that_takes_it() {
    let by_name = "test { exclude '**/*IT*' }\ntask other(type: Test) { include '**/*Load*' }\n\
                   task slow(type: Test) { filter { includeTestsMatching '*IT' } }";
    assert_eq!(run(by_name, "src/test/java/shop/FlowIT.java", ""), [".: gradle :slow --tests=shop.FlowIT"]);
    let by_tag = "tasks.named('test') { useJUnitPlatform { excludeTags 'db' } }\n\
                  tasks.register('slow', Test) { useJUnitPlatform { includeTags 'db' } }";
    let path = "src/test/java/shop/FlowTest.java";
    assert_eq!(run(by_tag, path, "@Tag(\"db\")"), [".: gradle :slow --tests=shop.FlowTest"]);
    assert_eq!(run(by_tag, path, ""), [".: gradle :test --tests=shop.FlowTest"]);
}

#[test]
fn multiplatform_tests_run_on_their_target() {
    for (targets, set, command) in [
        ("jvm()\njs()", "commonTest", ":jvmTest --tests=shop.FlowTest"),
        ("jvm('desktop')", "commonTest", ":desktopTest --tests=shop.FlowTest"),
        ("jvm()\njs()", "jsTest", ":jsTest"),
        ("linuxX64()", "commonTest", ":allTests"),
        ("jvm()\nandroidTarget()", "androidUnitTest", ":testDebugUnitTest --tests=shop.FlowTest"),
    ] {
        let script = format!("plugins {{ id 'org.jetbrains.kotlin.multiplatform' }}\nkotlin {{\n{targets}\n}}");
        assert_eq!(run(&script, &format!("src/{set}/java/shop/FlowTest.java"), ""), [format!(".: gradle {command}")]);
    }
}

#[test]
fn android_tests_run_in_one_variant() {
    let plain = "plugins { id 'com.android.library' }";
    let flavored = "android {\nflavorDimensions 'tier', 'store'\nproductFlavors {\nplay { dimension 'store' }\n\
                    free { dimension 'tier' }\ncreate('paid') { dimension 'tier' }\n}\n}";
    for (script, set, variant) in [
        (plain, "test", "Debug"),
        (plain, "testRelease", "Release"),
        (flavored, "test", "FreePlayDebug"),
        (flavored, "testPaid", "PaidPlayDebug"),
    ] {
        let found = run(script, &format!("src/{set}/java/shop/FlowTest.java"), "");
        assert_eq!(found, [format!(".: gradle :test{variant}UnitTest --tests=shop.FlowTest")]);
    }
    let on_device = run(plain, "src/androidTest/java/shop/FlowTest.java", "");
    assert_eq!(on_device, ["they need an Android device, and the task `connectedAndroidTest`"]);
}

#[test]
fn the_users_command_keeps_its_options_for_another_task() {
    let files = [
        ("settings.gradle", ""),
        ("build.gradle", "plugins { id 'java' }"),
        ("lacuna.toml", "[commands]\ntest = [\"gradle\", \"check\", \"-x\", \"uiTest\", \"-Pfast\"]\n"),
        ("src/main/java/shop/Price.java", PRICE),
    ];
    let found = commands(&files, &[("src/apiTest/java/shop/FlowTest.java", "")]);
    assert_eq!(found, [".: gradle -x uiTest -Pfast :apiTest --tests=shop.FlowTest"]);
}
