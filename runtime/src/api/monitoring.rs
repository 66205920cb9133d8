//! Operations that report how the runtime and its tasks fare.

use serde::{Deserialize, Serialize};

use super::wire::register;
use super::{Context, Needs, Operation, Overview, Startup, Status};
use crate::{Alert, CostQuery, Costs, Error, Role};

register!(GetStatus, GetCosts);

/// Reads what the runtime works with, and how busy it is.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetStatus;

impl Operation for GetStatus {
    type Reply = Status;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::without_tools())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        Ok(cx.hall.status().await)
    }
}

/// Sums up what has been spent on models.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetCosts(pub CostQuery);

impl Operation for GetCosts {
    type Reply = Costs;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.costs(&self.0).await
    }
}

/// Reports how tasks have fared, day by day.
pub struct GetOverview {
    pub days: u32,
}

impl Operation for GetOverview {
    type Reply = Overview;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        crate::operations::overview(&cx.hall.rooms.engine, &cx.hall.tasks, self.days).await
    }
}

/// Lists the alerts that fire, and the last ones that have cleared.
pub struct ListAlerts;

impl Operation for ListAlerts {
    type Reply = Vec<Alert>;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Store
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.alerts().await
    }
}

/// Reads the metrics, in Prometheus's text format.
pub struct GetMetrics;

impl Operation for GetMetrics {
    type Reply = String;
    const ROLE: Role = Role::Viewer;

    fn needs(&self) -> Needs<'_> {
        Needs::Catalogue(Startup::without_tools())
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply, Error> {
        cx.hall.metrics().await
    }
}
