//! The module `server` of a build without the feature `mcp`, in which no server can exist.

use std::sync::Arc;

use guildhall_tools::Tool;

use crate::programs::Launcher;
use crate::template::Variables;
use crate::{Fault, ServerConfig, Settings};

pub enum Server {}

#[derive(Clone)]
pub enum Listing {}

impl Server {
    pub fn new(_: &str, _: &ServerConfig, _: &Settings, _: &Variables, _: &Launcher) -> Result<Arc<Self>, Fault> {
        Err(super::config::not_built_in())
    }

    pub async fn listing(&self) -> Result<Listing, Fault> {
        match *self {}
    }

    pub async fn has_other_tools(&self, _: Option<&Listing>) -> bool {
        match *self {}
    }

    pub fn tools(&self, _: &str, _: &Listing) -> Vec<Tool> {
        match *self {}
    }

    pub async fn close(&self) {
        match *self {}
    }
}
