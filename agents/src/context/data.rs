//! The task's data as an assignment has it: its files and tables, earlier results, and what its own calls have brought.

use std::sync::Arc;

use guildhall_protocol::{
    Call, CallResult, Evidence, Kept, KeptFile, LIST_OF_FILES, Origin, Picture, Policy, ResultTable, Row, Text,
    kept_files, result_name,
};
use guildhall_tools::results::read_rows;
use guildhall_tools::{Blobs, Databases, ToolContext, Viewer};

use super::{Context, Shared};
use crate::{AgentError, sources};

/// How many of the workspace's files are named.
const NAMED_FILES: usize = 60;
/// What the names end with if there are more files.
const MORE_FILES: &str = "\n(and more)";
/// Parts the files from the tables in the recorded listing.
const BEFORE_TABLES: &str = "\n\n";

/// What the task has to read.
pub struct Listing {
    /// The names of the workspace's first files, one a line.
    pub files: Text,
    /// The tables with their columns. It is empty if there are none, or if nobody could query them.
    pub tables: Text,
}

impl Listing {
    /// The paths that it names, and whether those are all.
    pub fn paths(&self) -> (Vec<&str>, bool) {
        let cut = self.files.strip_suffix(MORE_FILES);
        (cut.unwrap_or(&self.files).lines().collect(), cut.is_none())
    }
}

/// One of the assignment's own tool calls, or a read that is evidence.
pub(super) struct OwnCall {
    item: Evidence,
    has_failed: bool,
}

impl Context {
    pub(crate) fn has_files(&self) -> bool {
        let submission = &self.briefing().submission;
        !submission.workspace.as_os_str().is_empty() || !submission.attachments.is_empty()
    }

    /// The step's words and then the goal, since a step that names no table or file is about those of the goal.
    pub(crate) fn texts_naming_data(&self) -> [String; 2] {
        let step = self.settings();
        [format!("{} {}", step.description, step.expected_output), self.goal().to_owned()]
    }

    /// A recorded read. A step that plans is told of the tables if a role that it can plan for could query them.
    pub(crate) async fn listing(&self) -> Result<Listing, AgentError> {
        let briefing = self.briefing();
        let setup = &briefing.setup;
        let planned = setup.scenario.plannable_roles().map(|(name, _)| name).filter(|_| briefing.step.plans);
        let query_tool = planned.chain([&briefing.step.role]).find_map(|role| setup.query_tool(role));
        let query_tool = query_tool.filter(|tool| tool.policy == Policy::Auto);
        let has_files = self.has_files();
        let may_have_tables = query_tool.is_some_and(|tool| has_files || tool.properties.has_databases);
        if !has_files && !may_have_tables {
            return Ok(Listing { files: "(none)".into(), tables: Text::default() });
        }
        let databases = query_tool.and_then(|tool| self.databases_of(&tool.name));
        let about = format!("{} {}", briefing.step.description, self.goal());
        let context = self.tool_context();
        let look = async move {
            let files = match context.clone().read_workspace(|workspace, _| workspace.files("", NAMED_FILES)).await {
                _ if !has_files => "(none)".into(),
                Ok((files, _)) if files.is_empty() => "(none)".into(),
                Ok((files, has_more)) => files.join("\n") + if has_more { MORE_FILES } else { "" },
                Err(error) => format!("({error})"),
            };
            let Some(databases) = databases else { return files };
            let tables = databases.overview(&about, &context).await;
            if tables.is_empty() { files } else { format!("{files}{BEFORE_TABLES}{tables}") }
        };
        let listing = self.remember(LIST_OF_FILES, look).await?;
        Ok(match listing.split_once(BEFORE_TABLES) {
            Some((files, tables)) => Listing { files: files.into(), tables: tables.into() },
            None => Listing { files: listing, tables: Text::default() },
        })
    }

    /// [`Self::remember`] for a read that the Coordinator counts as evidence.
    pub(crate) async fn remember_evidence(
        &self,
        what: &str,
        look: impl Future<Output = String> + Send + 'static,
    ) -> Result<Text, AgentError> {
        let reading = self.remember(what, look);
        let number = self.last_call();
        let text = reading.await?;
        let item = Evidence::new(self.step(), what, Text::default(), text.clone(), 0);
        self.0.own_calls.lock().insert(number, OwnCall { item, has_failed: false });
        Ok(text)
    }

    /// Records a table that code has made as a result of this step. Gives its text as it is recorded.
    pub(crate) async fn keep_table(&self, what: &str, text: String, table: ResultTable) -> Result<Text, AgentError> {
        let kept = Kept { table: Some(table), ..Kept::default() };
        let result = self.read_whole(Call::Read { what: what.into() }, async { (text, kept) }).await;
        let item =
            Evidence::new(self.step(), what, Text::default(), result.text().clone(), 0).keeping(result.kept().cloned());
        self.0.own_calls.lock().insert(self.last_call(), OwnCall { item, has_failed: false });
        super::output(result)
    }

    /// What the calls up to this number have brought, and the errors of those that failed.
    pub(crate) fn own_calls(&self, last: u32) -> (Vec<Evidence>, Vec<Evidence>) {
        let calls = self.0.own_calls.lock();
        let those = |failed: bool| {
            calls
                .range(..=last)
                .filter(|(_, call)| call.has_failed == failed)
                .map(|(_, call)| call.item.clone())
                .collect()
        };
        (those(false), those(true))
    }

    /// The table that the task keeps of one of the assignment's own calls.
    pub(crate) fn table_of_call(&self, number: u32) -> Option<ResultTable> {
        self.0.own_calls.lock().get(&number)?.item.table.clone()
    }

    pub(crate) fn pictures_of_call(&self, number: u32) -> Vec<Picture> {
        self.0.own_calls.lock().get(&number).map(|call| call.item.pictures.clone()).unwrap_or_default()
    }

    /// The results that this step may use: its own, and those of the steps upstream.
    pub(crate) fn results(&self) -> Vec<ResultTable> {
        self.0.results()
    }

    pub(crate) async fn rows_of(&self, table: &ResultTable) -> Result<Vec<Row>, AgentError> {
        read_rows(table, &self.0.blobs()).await.map_err(AgentError::new)
    }

    /// What a reader is told of the call that gave one of [`Self::results`].
    pub(crate) fn origin_of(&self, result: &ResultTable) -> Origin {
        let own_calls = self.0.own_calls.lock();
        let calls = self.briefing().results.iter().chain(own_calls.values().map(|call| &call.item));
        let with_its_rows = calls.filter(|call| call.table.as_ref().is_some_and(|table| table.blob == result.blob));
        let call = with_its_rows.max_by_key(|call| call.table.as_ref() == Some(result));
        call.map(|call| sources::origin_of(call, &self.briefing().setup)).unwrap_or_default()
    }

    /// The files that the task has kept, with those of this step's own calls.
    pub(crate) fn kept_files(&self) -> Vec<KeptFile> {
        self.0.kept_files()
    }

    /// The databases behind a tool, if today's configuration too lets it run unasked.
    pub(crate) fn databases_of(&self, tool: &str) -> Option<Databases> {
        self.0.team.resources().tools.get(tool).filter(|tool| tool.spec().policy == Policy::Auto)?.databases().cloned()
    }

    /// The name that a call gives its result, if it gives one.
    pub(crate) fn name_asked_for(&self, tool: &str, arguments: &str) -> Option<String> {
        self.0.name_asked_for(tool, arguments)
    }

    pub(crate) fn tool_context(&self) -> ToolContext {
        self.0.tool_context()
    }
}

impl Shared {
    pub(super) fn note_call(&self, number: u32, request: &Call, result: &CallResult) {
        let Call::Tool { name, arguments } = request else { return };
        let item = Evidence::new(&self.assignment.briefing.step.id, name, arguments.clone(), result.text().clone(), 0)
            .keeping(result.kept().cloned());
        self.own_calls.lock().insert(number, OwnCall { item, has_failed: result.is_error() });
    }

    fn name_asked_for(&self, tool: &str, arguments: &str) -> Option<String> {
        if !self.assignment.briefing.setup.properties_of(tool).queries_tables {
            return None;
        }
        result_name(serde_json::from_str::<serde_json::Value>(arguments).ok()?["name"].as_str()?)
    }

    /// Of two with the same name, the later. To its own step, a result that was renamed also has the name it asked for.
    fn results(&self) -> Vec<ResultTable> {
        let upstream = self.assignment.briefing.results.iter().filter_map(|item| item.table.clone());
        let mut results: Vec<ResultTable> = upstream.collect();
        for OwnCall { item, .. } in self.own_calls.lock().values() {
            let Some(table) = &item.table else { continue };
            for name in self.name_asked_for(&item.tool, &item.arguments).into_iter().chain([table.name.clone()]) {
                results.retain(|earlier| earlier.name != name);
                results.push(ResultTable { name, ..table.clone() });
            }
        }
        results
    }

    fn kept_files(&self) -> Vec<KeptFile> {
        let own_calls = self.own_calls.lock();
        kept_files(self.assignment.briefing.files.iter().chain(own_calls.values().flat_map(|call| &call.item.files)))
    }

    pub(super) fn blobs(&self) -> Blobs {
        let read = self.team.read_blob.clone();
        let task = self.task;
        Blobs::new(move |blob| read(task, blob))
    }

    pub(super) fn tool_context(&self) -> ToolContext {
        let briefing = &self.assignment.briefing;
        let resources = self.team.resources();
        let page_bytes = briefing.setup.page_bytes(&briefing.step.role);
        let now = self.team.world.now().timestamp().to_zoned_datetime(resources.time_zone.clone());
        let submission = Arc::clone(&briefing.submission);
        ToolContext::new(self.task, submission, resources.guarded.clone(), self.team.secrets.clone(), page_bytes)
            .at(now)
            .reading(self.blobs(), self.results())
            .after_keeping(self.kept_files())
            .seen_by(self.viewer())
    }

    fn viewer(&self) -> Viewer {
        let briefing = &self.assignment.briefing;
        match self.role().and_then(|role| role.model.as_ref()).filter(|_| briefing.step.tool.is_none()) {
            None => Viewer::NoModel,
            Some(_) if briefing.setup.takes_images(&briefing.step.role) => Viewer::TakesImages,
            Some(model) => Viewer::TextOnly(model.clone()),
        }
    }
}
