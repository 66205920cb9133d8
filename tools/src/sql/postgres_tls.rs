//! The parameters of a URL that the driver leaves to us: libpq's for TLS, and those that need no heed.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

/// Parameters that change nothing here. Text is always UTF-8, a call has one connection, and GSSAPI is not built in.
#[rustfmt::skip]
const WITHOUT_EFFECT: [&str; 11] = [
    "client_encoding", "fallback_application_name", "gsslib", "krbsrvname", "sslcompression", "sslsni",
    // Prisma's and Supabase's.
    "pgbouncer", "connection_limit", "pool_timeout", "statement_cache_size", "supa",
];

#[derive(Default)]
pub struct Trust {
    mode: String,
    root_file: Option<String>,
    certificate_file: Option<String>,
    key_file: Option<String>,
}

impl Trust {
    /// Also gives the URL with only what the driver understands.
    pub fn from_url(url: &str) -> (String, Self) {
        let after_login = url.find('@').unwrap_or(0);
        let (base, query) = url.split_at(url[after_login..].find('?').map_or(url.len(), |at| after_login + at));
        let mut trust = Self::default();
        let mut kept = Vec::new();
        let decoded =
            |file: &str| (!file.is_empty()).then(|| percent_decode_str(file).decode_utf8_lossy().into_owned());
        for pair in query.trim_start_matches('?').split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslrootcert", file)) => trust.root_file = decoded(file),
                Some(("sslcert", file)) => trust.certificate_file = decoded(file),
                Some(("sslkey", file)) => trust.key_file = decoded(file),
                Some(("sslmode", mode)) => trust.mode = mode.into(),
                Some(("ssl", "true")) if trust.mode.is_empty() => trust.mode = "require".into(),
                Some(("keepalives_count", count)) => kept.push(format!("keepalives_retries={count}")),
                Some(("gssencmode", "disable" | "prefer") | ("ssl", "true")) => {}
                Some((name, _)) if WITHOUT_EFFECT.contains(&name) => {}
                _ => kept.push(pair.to_owned()),
            }
        }
        if trust.root_file.take_if(|file| file == "system").is_some() {
            trust.mode = "verify-full".into();
        }
        kept.extend(match trust.mode.as_str() {
            "" => None,
            "allow" => Some("sslmode=prefer".into()),
            "verify-ca" | "verify-full" => Some("sslmode=require".into()),
            mode => Some(format!("sslmode={mode}")),
        });
        (if kept.is_empty() { base.into() } else { format!("{base}?{}", kept.join("&")) }, trust)
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, String> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let checks_name = self.mode == "verify-full";
        let verifier: Arc<dyn ServerCertVerifier> = match &self.root_file {
            None if self.mode.starts_with("verify") => {
                Arc::new(rustls_platform_verifier::Verifier::new(provider.clone()).map_err(|error| error.to_string())?)
            }
            file => Arc::new(Verifier {
                roots: file.as_deref().map(|file| certificates("sslrootcert", file)).transpose()?,
                checks_name,
                algorithms,
            }),
        };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder =
            builder.map_err(|error| error.to_string())?.dangerous().with_custom_certificate_verifier(verifier);
        let mut config = match &self.certificate_file {
            None => builder.with_no_client_auth(),
            Some(file) => {
                let key = PrivateKeyDer::from_pem_file(self.key_file.as_ref().unwrap_or(file))
                    .map_err(|error| format!("`sslkey` must name a key in PEM form with no passphrase: {error}"))?;
                let with_key = builder.with_client_auth_cert(certificates("sslcert", file)?, key);
                with_key.map_err(|error| format!("`sslcert` and `sslkey` cannot be used together: {error}"))?
            }
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

fn certificates(parameter: &str, file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let all = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    all.map_err(|error| format!("the file that `{parameter}` names cannot be read: {error}"))
}

/// With no roots it accepts any certificate, as `prefer` and `require` do: they ask only for encryption.
#[derive(Debug)]
struct Verifier {
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            // A self-signed certificate is its own root.
            if !roots.contains(certificate) {
                let mut store = RootCertStore::empty();
                store.add_parsable_certificates(roots.iter().cloned());
                verify_server_cert_signed_by_trust_anchor(&parsed, &store, chain, now, self.algorithms.all)?;
            }
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
