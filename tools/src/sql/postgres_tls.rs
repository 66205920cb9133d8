//! TLS as libpq reads `sslmode` and `sslrootcert`, which the driver leaves to us.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Default)]
pub struct Trust {
    mode: String,
    root_file: Option<String>,
}

impl Trust {
    /// Also gives the URL with only what the driver understands.
    pub fn from_url(url: &str) -> (String, Self) {
        let after_login = url.find('@').unwrap_or(0);
        let (base, query) = url.split_at(url[after_login..].find('?').map_or(url.len(), |at| after_login + at));
        let mut trust = Self::default();
        let mut kept = Vec::new();
        for pair in query.trim_start_matches('?').split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslrootcert", file)) => {
                    trust.root_file = Some(percent_decode_str(file).decode_utf8_lossy().into())
                }
                Some(("sslmode", mode)) => trust.mode = mode.into(),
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
            file => Arc::new(Verifier { roots: file.as_deref().map(roots).transpose()?, checks_name, algorithms }),
        };
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder =
            builder.map_err(|error| error.to_string())?.dangerous().with_custom_certificate_verifier(verifier);
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

fn roots(file: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    let roots = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    roots.map_err(|error| format!("the file that `sslrootcert` names cannot be read: {error}"))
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
