//! Renders the test of a Kafka listener: a container with the listener and its mocks, and a producer that publishes to a
//! broker which the test starts.

use std::sync::LazyLock;

use itertools::Itertools;
use lacuna_ir::scenario::Fixture;
use lacuna_ir::techniques::Publication;
use lacuna_ir::{Modifiers, PlanType, Role, SourceFile, Visibility};
use lacuna_language::render::{RenderResult, ScenarioSpelling, block, file_stem};
use lacuna_language::writer::Files;
use regex::Regex;

use super::scenarios::Statements;
use super::terms::text;
use crate::java::profile::libraries::{JUNIT_5, SPRING_BOOT, SPRING_KAFKA_TEST, SPRING_TEST};
use crate::tools::has_spring_boot;

const EMBEDDED_BROKERS: &str = "${spring.embedded.kafka.brokers}";
/// How long a test waits for its listener. A consumer takes some seconds to join its group.
pub const PATIENCE_MILLISECONDS: &str = "30_000";

/// The value that code gives as a broker's address.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:BOOTSTRAP_SERVERS_CONFIG|"bootstrap\.servers")\s*,?\s*(?:this\.)?(\w+\s*[,)])?"#)
        .expect("a valid pattern")
});
/// The key of a setting, and the variable that it is injected into.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"@Value\((?:value\s*=\s*)?"\$\{([\w.-]+)(?::[^"]*)?\}"\)\s*(?:private\s+|final\s+)*String\s+(\w+)"#)
        .expect("a valid pattern")
});

/// The keys of the settings from which a configuration class takes brokers' addresses, beside Spring's own. `None` if an
/// address may come from anywhere else, where a test cannot replace it.
fn address_keys(configuration: &SourceFile) -> Option<Vec<&str>> {
    let text = &*configuration.text;
    let key_of = |address: regex::Captures| {
        let variable = address.get(1)?.as_str().trim_end_matches([',', ')']).trim();
        SETTING.captures_iter(text).map(|it| it.extract::<2>().1).find(|it| it[1] == variable).map(|it| it[0])
    };
    let keys: Vec<_> = ADDRESS.captures_iter(text).map(key_of).collect::<Option<_>>()?;
    let has_own_consumer =
        text.contains("new DefaultKafkaConsumerFactory") && !text.contains("buildConsumerProperties");
    (!has_own_consumer || !keys.is_empty()).then_some(keys)
}

/// Whether a test class in the package of `source` can extend the file's class without implementing anything.
fn is_usable_base(base: &SourceFile, source: &SourceFile) -> bool {
    let code = &base.facts.code;
    code.types.first().is_some_and(|class| {
        class.modifiers.contains(Modifiers::ABSTRACT)
            && (class.visibility == Visibility::Public || code.package == source.facts.code.package)
            && class.functions.iter().all(|&id| !code[id].modifiers.contains(Modifiers::ABSTRACT))
    })
}

/// Where a module's listener tests get their broker from.
pub enum Broker<'f> {
    /// An abstract test class of the project starts the application and a broker.
    Inherited(&'f SourceFile),
    /// The test starts the listener, these configuration classes and an embedded broker.
    Embedded(Vec<&'f SourceFile>),
}

impl<'f> Broker<'f> {
    /// `None` if a test would have no broker, or might reach a real one.
    pub fn of(files: &'f dyn Files, source: &SourceFile) -> Option<Self> {
        let profile = files.profile(source);
        if profile.lacks(&[JUNIT_5.name, SPRING_BOOT.name, SPRING_TEST.name]).is_some() {
            return None;
        }
        // A listener in the application's own class cannot be started without all the rest.
        if source.text.contains("@SpringBootApplication") {
            return None;
        }
        let own = files.layout().sources_below(&profile.root).filter_map(|path| files.source(path)).map(|file| &**file);
        let (tests, others): (Vec<_>, Vec<_>) =
            own.partition(|file| files.project(source).role(&file.path, &file.facts.code) != Role::Production);
        let mentions = |file: &SourceFile, words: &[&str]| words.iter().any(|word| file.text.contains(word));
        let configures = |file: &&SourceFile| {
            mentions(file, &["@Configuration"])
                && mentions(
                    file,
                    &[
                        "ConsumerFactory",
                        "KafkaListenerContainerFactory",
                        "RecordMessageConverter",
                        "JsonMessageConverter",
                    ],
                )
        };
        let configurations = others.into_iter().filter(configures).collect_vec();
        if configurations.iter().any(|file| address_keys(file).is_none()) {
            return None;
        }
        let base = |starts: &str| {
            let fits = |file: &&&SourceFile| {
                is_usable_base(file, source) && mentions(file, &["@SpringBootTest"]) && mentions(file, &[starts])
            };
            tests.iter().find(fits).map(|&file| Broker::Inherited(file))
        };
        let embedded = profile.has(SPRING_KAFKA_TEST.name).then_some(Broker::Embedded(configurations));
        base("@EmbeddedKafka").or(embedded).or_else(|| base("KafkaContainer"))
    }
}

impl Statements<'_, '_> {
    fn class_of(&mut self, file: &SourceFile) -> String {
        self.renderer.import(file.facts.code.package.unwrap_or_default().as_str(), file_stem(&file.path))
    }

    fn field(&mut self, annotation: &str, class: &str, name: &str) -> Result<(), String> {
        let declaration = format!("@{annotation}\nprivate {class} {name};\n");
        let is_declared = self.renderer.class.field(name).is_some();
        let is_free = is_declared
            || self.renderer.shared.constant_field(name, &PlanType::Unnamed, declaration, self.renderer.class);
        is_free.then_some(()).ok_or_else(|| format!("the test class means something else by `{name}`"))
    }

    fn autowired(&mut self, package: &str, class: &str, name: &str) -> Result<(), String> {
        let mark = self.renderer.import("org.springframework.beans.factory.annotation", "Autowired");
        let class = self.renderer.import(package, class);
        self.field(&mark, &class, name)
    }

    /// Has a container build the listener with the fixture's mocks. Returns the statements that wait until it listens.
    pub fn listener_container(&mut self, source: &SourceFile, fixture: &Fixture) -> RenderResult {
        let files = self.renderer.terms.files;
        let profile = files.profile(source);
        let mark = match has_spring_boot(&profile, &[3, 4]) {
            true => self.renderer.import("org.springframework.test.context.bean.override.mockito", "MockitoBean"),
            false => self.renderer.import("org.springframework.boot.test.mock.mockito", "MockBean"),
        };
        for &mock in &fixture.mocks {
            let class = self.renderer.terms.ty(&self.scenario.variables[mock].ty)?;
            self.field(&mark, &class, &self.variable(mock))?;
        }
        let earliest = "spring.kafka.consumer.auto-offset-reset=earliest";
        let configurations = match Broker::of(files, source).ok_or("the module has no broker for tests")? {
            Broker::Embedded(configurations) => configurations,
            Broker::Inherited(base) => {
                self.renderer.shared.base_class = Some(self.class_of(base));
                let mark = self.renderer.import("org.springframework.test.context", "TestPropertySource");
                self.renderer.shared.annotate_class(format!("@{mark}(properties = {})", text(earliest)));
                return Ok(String::new());
            }
        };
        let own_settings = configurations.iter().filter_map(|file| address_keys(file)).flatten();
        // The application's settings may name a real broker under any of these keys.
        let servers = ["spring.kafka.bootstrap-servers", "spring.kafka.consumer.bootstrap-servers"]
            .into_iter()
            .chain(own_settings)
            .unique();
        let others = [earliest.into(), "spring.kafka.consumer.group-id=listener-test".into()];
        let settings = servers
            .map(|key| format!("{key}={EMBEDDED_BROKERS}"))
            .chain(others)
            .map(|it| format!("\t\t\t{}", text(&it)))
            .join(",\n");
        let listener = self.renderer.terms.raw_type(&self.scenario.variables[fixture.subject].ty)?;
        let classes = [listener]
            .into_iter()
            .chain(configurations.iter().map(|file| self.class_of(file)))
            .map(|class| class + ".class")
            .join(", ");
        let needs_mapper = configurations.iter().any(|file| file.text.contains("Mapper"));
        let automatic = ["Kafka"].into_iter().chain(needs_mapper.then_some("Jackson")).map(|name| {
            let package = match has_spring_boot(&profile, &[4]) {
                true => format!("org.springframework.boot.{}.autoconfigure", name.to_lowercase()),
                false => format!("org.springframework.boot.autoconfigure.{}", name.to_lowercase()),
            };
            self.renderer.import(&package, &format!("{name}AutoConfiguration")) + ".class"
        });
        let automatic = automatic.collect_vec().join(", ");
        let listed = |classes: &str| if classes.contains(',') { format!("{{{classes}}}") } else { classes.into() };
        let boot = self.renderer.import("org.springframework.boot.test.context", "SpringBootTest");
        let annotations = [
            format!(
                "@{boot}(\n\t\tclasses = {},\n\t\twebEnvironment = {boot}.WebEnvironment.NONE,\n\t\tproperties = {{\n{settings}\n\t\t}})",
                listed(&classes)
            ),
            format!(
                "@{}({})",
                self.renderer.import("org.springframework.boot.autoconfigure", "ImportAutoConfiguration"),
                listed(&automatic)
            ),
            format!(
                "@{}(partitions = 1)",
                self.renderer.import("org.springframework.kafka.test.context", "EmbeddedKafka")
            ),
        ];
        annotations.into_iter().for_each(|annotation| self.renderer.shared.annotate_class(annotation));
        // A consumer that the project configures itself starts at the end of the topic, unless it says otherwise.
        if !configurations
            .iter()
            .any(|file| file.text.contains("DefaultKafkaConsumerFactory") && !file.text.contains("earliest"))
        {
            return Ok(String::new());
        }
        self.autowired("org.springframework.kafka.config", "KafkaListenerEndpointRegistry", "listeners")?;
        let wait = self.renderer.terms.imports.static_method(
            "org.springframework.kafka.test.utils",
            "ContainerTestUtils",
            "waitForAssignment",
        );
        Ok(format!(
            "listeners.getListenerContainers().forEach(it -> {wait}(it, it.getContainerProperties().getTopics().length));\n"
        ))
    }

    pub fn publish(
        &mut self,
        source: &SourceFile,
        Publication { topic, key, payload, is_json }: &Publication,
    ) -> RenderResult {
        self.autowired("org.springframework.kafka.core", "KafkaAdmin", "kafka")?;
        let topic = match topic.split_once("${") {
            Some((_, setting)) => {
                let words = setting
                    .split([':', '}'])
                    .next()
                    .unwrap_or_default()
                    .to_lowercase()
                    .replace("topics", "")
                    .replace("topic", "");
                let name = heck::AsLowerCamelCase(format!(
                    "{} topic",
                    words.split('.').rfind(|it| it.len() > 1).unwrap_or_default()
                ))
                .to_string();
                let mark = self.renderer.import("org.springframework.beans.factory.annotation", "Value");
                self.field(&format!("{mark}({})", text(topic)), "String", &name)?;
                name
            }
            None => text(topic),
        };
        let strings =
            format!("new {}()", self.renderer.import("org.apache.kafka.common.serialization", "StringSerializer"));
        let json = if has_spring_boot(&self.renderer.terms.files.profile(source), &[4]) {
            "JacksonJsonSerializer"
        } else {
            "JsonSerializer"
        };
        let (ty, values) = match is_json {
            true => (
                "Object",
                format!("new {}<>()", self.renderer.import("org.springframework.kafka.support.serializer", json)),
            ),
            false => ("String", strings.clone()),
        };
        let [class, record] = ["KafkaProducer", "ProducerRecord"]
            .map(|name| self.renderer.import("org.apache.kafka.clients.producer", name));
        let parts: Vec<_> = key.iter().chain([payload]).map(|part| self.term(part)).try_collect()?;
        let producer = self.fresh(&["producer"]);
        let arguments = format!("kafka.getConfigurationProperties(), {strings}, {values}");
        let head = format!("try ({class}<String, {ty}> {producer} = new {class}<>(\n\t\t{arguments}))");
        let send = format!("{producer}.send(new {record}<>({topic}, {})).get();\n", parts.join(", "));
        Ok(self.renderer.terms.set_up.take() + &block(&head, &send, ""))
    }
}
