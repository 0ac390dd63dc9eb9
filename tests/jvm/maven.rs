use crate::{PRICE, commands};

const NO_UNIT_TESTS: &str = "-Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false -DskipITs=false";
const BOUND: &str = "<executions><execution><goals><goal>integration-test</goal></goals></execution></executions>";

fn plugin(artifact: &str, body: &str) -> String {
    format!("<plugin><artifactId>{artifact}</artifactId>{body}</plugin>")
}

fn build(plugins: &str) -> String {
    format!("<build><plugins>{plugins}</plugins></build>")
}

/// The commands for new test classes in a project with this in its pom.
fn run(pom: &str, classes: &[&str]) -> Vec<String> {
    let pom = format!("<project><artifactId>shop</artifactId>{pom}</project>");
    let paths: Vec<_> = classes.iter().map(|class| format!("src/test/java/shop/{class}.java")).collect();
    let tests: Vec<_> = paths.iter().map(|path| (path.as_str(), "")).collect();
    commands(&[("pom.xml", &pom), ("src/main/java/shop/Price.java", PRICE)], &tests)
}

#[test]
fn failsafe_runs_the_classes_that_it_includes() {
    assert_eq!(
        run(&build(&plugin("maven-failsafe-plugin", BOUND)), &["FlowIT", "PriceTest"]),
        [".: mvn test -Dtest=shop.PriceTest".into(), format!(".: mvn verify -Dit.test=shop.FlowIT {NO_UNIT_TESTS}")]
    );
    let surefire = "<configuration><excludes><exclude>**/*FlowTest.java</exclude></excludes></configuration>";
    let surefire = plugin("maven-surefire-plugin", surefire);
    let includes = "<configuration><includes><include>%regex[.*Flow.*]</include></includes></configuration>";
    let failsafe = plugin("maven-failsafe-plugin", &format!("{includes}{BOUND}"));
    assert_eq!(
        run(&build(&format!("{surefire}{failsafe}")), &["PayFlowTest"]),
        [format!(".: mvn verify -Dit.test=shop.PayFlowTest {NO_UNIT_TESTS}")]
    );
    assert_eq!(
        run(&build(&surefire), &["PayFlowTest"]),
        ["Surefire excludes them, and no other execution in the pom includes them"]
    );
}

#[test]
fn failsafe_is_started_by_its_profile_or_its_goals() {
    let failsafe = build(&plugin("maven-failsafe-plugin", BOUND));
    assert_eq!(
        run(&format!("<profiles><profile><id>slow</id>{failsafe}</profile></profiles>"), &["FlowIT"]),
        [format!(".: mvn verify -Pslow -Dit.test=shop.FlowIT {NO_UNIT_TESTS}")]
    );
    assert_eq!(
        run(&build(&plugin("maven-failsafe-plugin", "")), &["FlowIT"]),
        [format!(".: mvn package failsafe:integration-test failsafe:verify -Dit.test=shop.FlowIT {NO_UNIT_TESTS}")]
    );
}

#[test]
fn a_profile_may_switch_failsafe_on_by_a_property() {
    let failsafe =
        plugin("maven-failsafe-plugin", &format!("<configuration><skip>${{quick}}</skip></configuration>{BOUND}"));
    let profile = "<profile><id>full</id><properties><quick>false</quick></properties></profile>";
    let pom = format!("<properties><quick>true</quick></properties>{}<profiles>{profile}</profiles>", build(&failsafe));
    assert_eq!(run(&pom, &["FlowIT"]), [format!(".: mvn verify -Pfull -Dit.test=shop.FlowIT {NO_UNIT_TESTS}")]);
}

#[test]
fn an_excluded_abstract_class_is_no_problem() {
    let surefire = plugin("maven-surefire-plugin", "<configuration><excludes>**/Base*</excludes></configuration>");
    let pom = format!("<project>{}</project>", build(&surefire));
    let files = [("pom.xml", pom.as_str()), ("src/main/java/shop/Price.java", PRICE)];
    let found = commands(&files, &[("src/test/java/shop/BaseTest.java", "abstract")]);
    assert!(found.iter().all(|command| command.starts_with(".: mvn ")), "{found:?}");
}

#[test]
fn a_later_execution_of_surefire_runs_without_a_filter() {
    let execution = "<executions><execution><id>slow</id><phase>integration-test</phase><goals><goal>test</goal></goals>\
                     <configuration><includes><include>*IT</include></includes></configuration></execution></executions>";
    assert_eq!(run(&build(&plugin("maven-surefire-plugin", execution)), &["FlowIT"]), [".: mvn verify"]);
}

#[test]
fn a_module_runs_in_the_reactor_that_lists_it() {
    for listed in ["../app", "../app/", "../app/pom.xml"] {
        let parent = format!("<project><modules><module>../core</module><module>{listed}</module></modules></project>");
        let files = [
            ("parent/pom.xml", parent.as_str()),
            ("core/pom.xml", "<project><artifactId>core</artifactId></project>"),
            ("app/pom.xml", "<project><artifactId>app</artifactId></project>"),
            ("core/src/main/java/shop/Price.java", PRICE),
        ];
        let found = commands(&files, &[("app/src/test/java/shop/PriceTest.java", "")]);
        assert!(found[0].starts_with("parent: mvn test -pl ../app -am"), "{found:?}");
    }
}

/// The report of `validate` on a project that is compiled by a shell script, and has no real Maven.
#[cfg(unix)]
fn validate(plugins: &str, script: &str) -> serde_json::Value {
    let project = crate::support::TempProject::with_files([
        ("pom.xml", format!("<project>{}</project>", build(plugins)).as_str()),
        ("lacuna.toml", "[commands]\ntest = [\"env\", \"test\"]\ncompile = [\"sh\", \"compile.sh\"]\n"),
        ("compile.sh", script),
        ("src/main/java/shop/Price.java", PRICE),
    ]);
    project.lacuna(&["validate", "--tier", "light", "--format", "json"]).json()
}

#[cfg(unix)]
#[test]
fn jacoco_reports_on_the_file_that_its_agent_writes() {
    let execution = |id: &str, goal: &str, setting: &str, file: &str| {
        format!(
            "<execution><id>{id}</id><goals><goal>{goal}</goal></goals>\
             <configuration><{setting}>target/{file}.exec</{setting}></configuration></execution>"
        )
    };
    let executions = [
        execution("agent", "prepare-agent", "destFile", "unit"),
        execution("slow", "report", "dataFile", "integration"),
        execution("fast", "report", "dataFile", "unit"),
    ];
    let report =
        validate(&plugin("jacoco-maven-plugin", &format!("<executions>{}</executions>", executions.concat())), "");
    let command = crate::joined(&report["receipt"]["commands"][1]["command"]);
    let wanted = ":report@fast -Djacoco.destFile=target/unit.exec -Djacoco.dataFile=target/unit.exec";
    assert!(command.contains(wanted), "{command}");
}

#[cfg(unix)]
#[test]
fn the_copy_of_a_pom_lets_options_choose_reports_and_targets() {
    let settings = "<configuration><outputFormats><param>HTML</param></outputFormats><threads>2</threads>\
                    <targetClasses><param>shop.*</param><param>cart.*</param></targetClasses></configuration>";
    let report = validate(&plugin("pitest-maven", settings), "cat pom.xml; exit 1");
    let wanted = format!(
        "<project><properties><targetClasses>shop.*,cart.*</targetClasses></properties>{}</project>",
        build(&plugin("pitest-maven", "<configuration><threads>2</threads></configuration>"))
    );
    assert_eq!(report["builds"][0]["stages"][0]["detail"], wanted);
}
