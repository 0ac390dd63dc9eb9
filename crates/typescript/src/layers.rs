//! The layers of NestJS, and JavaScript's servers and clients for databases and brokers.

use lacuna_ir::Layer;
use lacuna_language::layers::{LayerSigns, Layering};

pub static LAYERING: Layering = Layering { signs: SIGNS, containers: &[], topic_mark: None, test_handles: &[] };

const SIGNS: &[LayerSigns] = &[
    LayerSigns {
        layer: Layer::Controller,
        annotations: "Controller JsonController Resolver",
        supertypes: "",
        libraries: "express.Response fastify.FastifyReply koa.Context hono.Context next.NextApiResponse \
                    next/server.NextRequest node:http.ServerResponse",
    },
    LayerSigns {
        layer: Layer::Repository,
        annotations: "EntityRepository",
        supertypes: "Repository EntityRepository",
        libraries: "typeorm @prisma/client knex kysely drizzle-orm sequelize mongoose mongodb pg mysql2 better-sqlite3 \
                    node:sqlite @mikro-orm/core",
    },
    LayerSigns {
        layer: Layer::EventHandler,
        annotations: "OnEvent EventsHandler EventPattern MessagePattern Processor SubscribeMessage EventSubscriber",
        supertypes: "IEventHandler WorkerHost EntitySubscriberInterface",
        libraries: "kafkajs.Consumer kafkajs.EachMessagePayload amqplib.ConsumeMessage bullmq.Job aws-lambda.SQSEvent",
    },
    LayerSigns {
        layer: Layer::Service,
        annotations: "Service CommandHandler QueryHandler",
        supertypes: "",
        libraries: "",
    },
    LayerSigns { layer: Layer::Domain, annotations: "Entity", supertypes: "", libraries: "" },
];
