//! The hashes that say whether saved results still apply.

use sha2::{Digest, Sha256};

/// SHA-256 of several parts, in hexadecimal. Lengths are included, so that parts cannot run together.
pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
