//! The settings of a VRM, from flags or from the config's `[avatar]` table.

use clap::{Args, ValueEnum};
use serde::Deserialize;

use crate::cli::values::one_or_many;
use crate::{AvatarOptions, Permission};

#[derive(Debug, Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(next_help_heading = "Avatar (for a .vrm)")]
pub struct AvatarFlags {
    /// The name that applications show [default: the input's]
    #[arg(long, value_name = "NAME")]
    #[serde(rename = "name")]
    pub avatar_name: Option<String>,
    /// Who made it; may be repeated [default: unknown]
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "one_or_many")]
    pub author: Vec<String>,
    /// The web address of terms that apply besides VRM's own licence
    #[arg(long, alias = "license", value_name = "URL")]
    #[serde(alias = "license")]
    pub licence: Option<String>,
    /// All that others may do with it [default: nothing]
    #[arg(long, value_name = "USE", value_delimiter = ',', ignore_case = true)]
    #[serde(deserialize_with = "one_or_many")]
    pub allow: Vec<Use>,
}

#[derive(Debug, Clone, Copy, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Use {
    /// Only its author may wear it, for no profit, unchanged and with credit
    Nothing,
    /// People with a separate licence may wear it
    LicensedUsers,
    /// Anyone may wear it
    Everyone,
    /// People may make a profit with it
    PersonalProfit,
    /// Companies may use it too
    Corporate,
    /// It may appear in excessively violent content
    Violence,
    /// It may appear in excessively sexual content
    Sexual,
    /// It may be used for political or religious ends
    Political,
    /// It may appear in antisocial content or hate speech
    Antisocial,
    /// Its users need not credit its authors
    NoCredit,
    /// It may be passed on
    Redistribution,
    /// It may be changed
    Modification,
    /// It may be changed, and passed on so
    ModifiedRedistribution,
}

impl Use {
    fn permission(self) -> Option<Permission> {
        Some(match self {
            Self::Nothing => return None,
            Self::LicensedUsers => Permission::LicensedUsers,
            Self::Everyone => Permission::Everyone,
            Self::PersonalProfit => Permission::PersonalProfit,
            Self::Corporate => Permission::Corporate,
            Self::Violence => Permission::Violence,
            Self::Sexual => Permission::Sexual,
            Self::Political => Permission::Political,
            Self::Antisocial => Permission::Antisocial,
            Self::NoCredit => Permission::NoCredit,
            Self::Redistribution => Permission::Redistribution,
            Self::Modification => Permission::Modification,
            Self::ModifiedRedistribution => Permission::ModifiedRedistribution,
        })
    }
}

impl AvatarFlags {
    pub fn is_given(&self) -> bool {
        self.avatar_name.is_some() || self.licence.is_some() || !self.author.is_empty() || !self.allow.is_empty()
    }

    pub fn options(self) -> AvatarOptions {
        AvatarOptions {
            allow: (!self.allow.is_empty()).then(|| self.allow.iter().filter_map(|own| own.permission()).collect()),
            avatar_name: self.avatar_name,
            authors: self.author,
            licence: self.licence,
            height: None,
        }
    }
}
