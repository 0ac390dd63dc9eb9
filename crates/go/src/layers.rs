//! The libraries that mark Go code as a controller, a repository or an event handler.

use lacuna_ir::Layer;
use lacuna_language::layers::{LayerSigns, Layering};

pub static LAYERING: Layering =
    Layering { signs: SIGNS, containers: &[], topic_mark: None, test_handles: &["testing.T", "testing.TB"] };

const SIGNS: &[LayerSigns] = &[
    LayerSigns {
        layer: Layer::Controller,
        annotations: "",
        supertypes: "",
        libraries: "net/http.ResponseWriter github.com/gin-gonic/gin.Context github.com/labstack/echo \
                    github.com/gofiber/fiber",
    },
    LayerSigns {
        layer: Layer::Repository,
        annotations: "",
        supertypes: "",
        libraries: "database/sql.DB database/sql.Tx database/sql.Conn github.com/jmoiron/sqlx github.com/jackc/pgx \
                    gorm.io/gorm.DB github.com/uptrace/bun go.mongodb.org/mongo-driver/mongo \
                    go.mongodb.org/mongo-driver/v2/mongo go.etcd.io/bbolt",
    },
    LayerSigns {
        layer: Layer::EventHandler,
        annotations: "",
        supertypes: "",
        libraries: "github.com/segmentio/kafka-go.Reader github.com/IBM/sarama.ConsumerMessage \
                    github.com/IBM/sarama.ConsumerGroupClaim github.com/nats-io/nats.go.Msg \
                    github.com/rabbitmq/amqp091-go.Delivery cloud.google.com/go/pubsub.Message",
    },
];
