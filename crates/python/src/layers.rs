//! The layers of Python's web frameworks, and its clients for databases and brokers.

use lacuna_ir::Layer;
use lacuna_language::layers::{LayerSigns, Layering};

pub static LAYERING: Layering = Layering { signs: SIGNS, containers: &[], topic_mark: None, test_handles: &[] };

const SIGNS: &[LayerSigns] = &[
    LayerSigns {
        layer: Layer::Controller,
        annotations: "route api_view",
        supertypes: "View MethodView TemplateView ListView DetailView CreateView UpdateView DeleteView FormView APIView \
                     ViewSet ModelViewSet",
        libraries: "fastapi.APIRouter fastapi.Request flask.request django.http.HttpRequest",
    },
    LayerSigns {
        layer: Layer::Repository,
        annotations: "",
        supertypes: "Manager QuerySet",
        libraries: "sqlalchemy.orm.Session sqlalchemy.ext.asyncio.AsyncSession sqlmodel.Session sqlite3 psycopg psycopg2 \
                    asyncpg pymongo motor",
    },
    LayerSigns {
        layer: Layer::EventHandler,
        annotations: "receiver shared_task actor",
        supertypes: "",
        libraries: "kafka.KafkaConsumer confluent_kafka.Consumer aiokafka.AIOKafkaConsumer",
    },
    LayerSigns { layer: Layer::Domain, annotations: "", supertypes: "Model DeclarativeBase", libraries: "" },
];
