//! The layers of Spring, Jakarta EE, Micronaut and Quarkus, and the JVM's clients for databases and brokers.

use lacuna_ir::Layer;
use lacuna_language::layers::{Container, LayerSigns, Layering};

pub static LAYERING: Layering = Layering {
    signs: SIGNS,
    containers: CONTAINERS,
    topic_mark: Some(("KafkaListener", "topics", &["id", "groupId", "containerFactory", "concurrency"])),
    test_handles: &[],
};

const SIGNS: &[LayerSigns] = &[
    LayerSigns {
        layer: Layer::Controller,
        annotations: "Controller RestController ControllerAdvice RestControllerAdvice Path WebServlet",
        supertypes: "HttpServlet HttpHandler",
        libraries: "org.springframework.web.reactive.function.server org.springframework.web.servlet.function \
                    io.ktor.server.routing io.javalin.http.Context",
    },
    LayerSigns {
        layer: Layer::Repository,
        annotations: "Repository JdbcRepository MongoRepository Dao",
        supertypes: "Repository CrudRepository ListCrudRepository PagingAndSortingRepository JpaRepository \
                     MongoRepository ReactiveCrudRepository R2dbcRepository CoroutineCrudRepository PanacheRepository \
                     PanacheRepositoryBase JdbcDaoSupport HibernateDaoSupport",
        libraries: "jakarta.persistence.EntityManager javax.persistence.EntityManager java.sql.Connection \
                    javax.sql.DataSource org.springframework.jdbc.core org.springframework.data.mongodb.core.Mongo \
                    org.springframework.r2dbc org.hibernate.Session org.jooq.DSLContext org.jdbi com.mongodb.client \
                    org.jetbrains.exposed",
    },
    LayerSigns {
        layer: Layer::EventHandler,
        annotations: "EventListener TransactionalEventListener ApplicationModuleListener KafkaListener RabbitListener \
                      JmsListener SqsListener MessageMapping MessageDriven Incoming ConsumeEvent Subscribe \
                      EventHandler",
        supertypes: "ApplicationListener MessageListener ApplicationEventListener",
        libraries: "org.apache.kafka.clients.consumer",
    },
    LayerSigns { layer: Layer::Service, annotations: "Service Stateless", supertypes: "", libraries: "" },
    LayerSigns {
        layer: Layer::Domain,
        annotations: "Entity Embeddable MappedSuperclass Configuration",
        supertypes: "",
        libraries: "",
    },
];

const CONTAINERS: &[Container] = &[
    spring("DataJpaTest", true),
    spring("DataJdbcTest", true),
    spring("DataMongoTest", true),
    spring("DataR2dbcTest", true),
    spring("SpringBootTest", false),
    spring("SpringJUnitConfig", false),
    Container { annotation: "QuarkusTest", injection: "jakarta.inject.Inject", is_slice: false },
    Container { annotation: "MicronautTest", injection: "jakarta.inject.Inject", is_slice: false },
];

const fn spring(annotation: &'static str, is_slice: bool) -> Container {
    Container { annotation, injection: "org.springframework.beans.factory.annotation.Autowired", is_slice }
}
