//! `NSNotification` and `NSNotificationCenter`.

use archeck_llvm::{Context, Id, Library, Pointer, Selector};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::{Immutable, Synchronized};
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::frames::record_library_step;
use archeck_reference::Value;

use super::properties::{copy_required_block, release_after, return_new, with_lock};
use crate::exceptions::raise_invalid_argument;
use crate::text::read_text;

const DEFAULT_CENTER: &str = "the default notification center";
const TOKEN_CLASS: &str = "__NSObserver";

#[derive(Clone, Copy, Default, Hash)]
struct Notification {
    name: Id,
    object: Id,
    user_info: Id,
}

impl Contents for Notification {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "name", self.name);
        references.add(Strength::Strong, "object", self.object);
        references.add(Strength::Strong, "userInfo", self.user_info);
    }
}

/// What a token delivers to: a weak observer with a selector, or a block with an optional queue.
#[derive(Clone, Copy, Default, Hash)]
struct Recipient {
    observer: Pointer,
    selector: Selector,
    block: Id,
    queue: Id,
}

impl Contents for Recipient {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::WeakSlot, "observer", self.observer);
        references.add(Strength::Strong, "block", self.block);
        references.add(Strength::Strong, "queue", self.queue);
    }
}

/// Its values are identities, which no later object at the same address has.
#[derive(Hash)]
struct Registration {
    token: Value,
    /// The token itself, for a block.
    observer: Value,
    name: Option<String>,
    object: Value,
}

#[derive(Default, Hash)]
struct Center(Vec<Registration>);

impl Contents for Center {
    fn visit_references(&self, references: &mut References<'_>) {
        for it in &self.0 {
            // An observer with a selector need not be removed.
            let strength =
                if it.token == it.observer { Strength::Registration } else { Strength::Strong };
            references.add(strength, "observers", it.token);
        }
    }
}

pub fn define(library: &mut Library) {
    const INITIALIZER: &str = "initWithName:object:userInfo:";
    let read = |context: &Context, this: Id| context.read(this, Immutable, Notification::clone);
    library
        .class("NSNotification", Some("NSObject"))
        .protocol("NSCopying")
        .class_method(
            "notificationWithName:object:",
            |context: &Context, class: Id, name: Id, object: Id| {
                return_new(context, class, INITIALIZER, (name, object, Id::NIL))
            },
        )
        .class_method(
            "notificationWithName:object:userInfo:",
            |context: &Context, class: Id, name: Id, object: Id, user_info: Id| {
                return_new(context, class, INITIALIZER, (name, object, user_info))
            },
        )
        .method(INITIALIZER, initialize)
        .method("name", move |context: &Context, this: Id| Ok(read(context, this)?.name))
        .method("object", move |context: &Context, this: Id| Ok(read(context, this)?.object))
        .method("userInfo", move |context: &Context, this: Id| Ok(read(context, this)?.user_info))
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| context.retain(this))
        .method("hash", move |context: &Context, this: Id| {
            context.send::<u64>(read(context, this)?.name, "hash", ())
        })
        .method("isEqual:", move |context: &Context, this: Id, other: Id| {
            if !context.is_kind_of(other, context.get_library_class("NSNotification"))? {
                return Ok(false);
            }
            let (left, right) = (read(context, this)?, read(context, other)?);
            let is_equal =
                |left: Id, right: Id| Ok(left == right || context.send(left, "isEqual:", right)?);
            Ok(left.object == right.object
                && is_equal(left.name, right.name)?
                && is_equal(left.user_info, right.user_info)?)
        });
    library.class(TOKEN_CLASS, Some("NSObject"));
    library
        .singleton(DEFAULT_CENTER, "NSNotificationCenter")
        .class("NSNotificationCenter", Some("NSObject"))
        .class_method("defaultCenter", |context: &Context, _: Id| {
            Ok(context.get_singleton(DEFAULT_CENTER))
        })
        .method("addObserver:selector:name:object:", add_observer)
        .method("addObserverForName:object:queue:usingBlock:", add_block_observer)
        .method("removeObserver:name:object:", remove_observer)
        .method("removeObserver:", |context: &Context, this: Id, observer: Id| {
            remove_observer(context, this, observer, Id::NIL, Id::NIL)
        })
        .method("postNotification:", post)
        .method("postNotificationName:object:userInfo:", post_name)
        .method(
            "postNotificationName:object:",
            |context: &Context, this: Id, name: Id, object: Id| {
                post_name(context, this, name, object, Id::NIL)
            },
        );
}

fn initialize(context: &Context, this: Id, name: Id, object: Id, user_info: Id) -> Run<Id> {
    let name = context.send(name, "copy", ())?;
    let notification = Notification {
        name,
        object: context.retain(object)?,
        user_info: context.retain(user_info)?,
    };
    context.write(this, Immutable, |it| *it = notification).map(|()| this)
}

fn read_name(context: &Context, name: Id) -> Run<Option<String>> {
    (!name.is_nil()).then(|| read_text(context, name)).transpose()
}

/// Gives the center a count of a token.
fn register(context: &Context, this: Id, [token, observer, name, object]: [Id; 4]) -> Run {
    let [token, observer, object] = [token, observer, object].map(|it| context.get_value(it));
    let registration = Registration { token, observer, name: read_name(context, name)?, object };
    context
        .write_items(this, Synchronized, &[token.into()], |it: &mut Center| it.0.push(registration))
}

fn create_token(context: &Context, recipient: Recipient) -> Run<Id> {
    let token = context.create_library_instance(TOKEN_CLASS)?;
    context.write(token, Immutable, |it| *it = recipient).map(|()| token)
}

fn add_observer(
    context: &Context,
    this: Id,
    observer: Id,
    selector: Selector,
    name: Id,
    object: Id,
) -> Run {
    if observer.is_nil() {
        return Ok(());
    }
    let recipient =
        Recipient { observer: context.create_weak(observer)?, selector, ..Recipient::default() };
    register(context, this, [create_token(context, recipient)?, observer, name, object])
}

fn add_block_observer(
    context: &Context,
    this: Id,
    name: Id,
    object: Id,
    queue: Id,
    block: Id,
) -> Run<Id> {
    let block = copy_required_block(context, block, "addObserverForName:object:queue:usingBlock:")?;
    let token = create_token(
        context,
        Recipient { block, queue: context.retain(queue)?, ..Recipient::default() },
    )?;
    register(context, this, [context.retain(token)?, token, name, object])?;
    context.autorelease(token)
}

fn remove_observer(context: &Context, this: Id, observer: Id, name: Id, object: Id) -> Run {
    let (name, [observer, object]) =
        (read_name(context, name)?, [observer, object].map(|it| context.get_value(it)));
    let is_match = |it: &mut Registration| {
        it.observer == observer
            && (name.is_none() || it.name == name)
            && (object == Value::Nil || it.object == object)
    };
    let remove =
        |it: &mut Center| it.0.extract_if(.., is_match).map(|it| it.token).collect::<Vec<_>>();
    let tokens = with_lock(context, this, || context.write_items(this, Synchronized, &[], remove))?;
    tokens.into_iter().try_for_each(|token| context.release(context.get_id(token)))
}

/// The notification is not autoreleased, so that `dealloc` may post one with `self` as its object.
fn post_name(context: &Context, this: Id, name: Id, object: Id, user_info: Id) -> Run {
    let notification = context.create_library_instance("NSNotification")?;
    initialize(context, notification, name, object, user_info)?;
    release_after(context, post(context, this, notification), &[notification])
}

fn post(context: &Context, this: Id, notification: Id) -> Run {
    if notification.is_nil() {
        return Err(raise_invalid_argument(
            context,
            "-[NSNotificationCenter postNotification:]: notification is nil",
        ));
    }
    let name = read_name(context, context.send(notification, "name", ())?)?;
    let object = context.get_value(context.send(notification, "object", ())?);
    let is_match = |it: &&Registration| {
        (it.name.is_none() || it.name == name) && (it.object == Value::Nil || it.object == object)
    };
    let list = |it: &Center| it.0.iter().filter(is_match).map(|it| it.token).collect::<Vec<_>>();
    let tokens = context.read(this, Synchronized, list)?;
    let describe = |center: &str| format!("posts `{}` to {center}", name.unwrap_or_default());
    record_library_step(context.host, context.get_value(this), describe);
    for token in tokens {
        let is_registered = |it: &Center| it.0.iter().any(|it| it.token == token);
        let retained = with_lock(context, this, || {
            match context.read(this, Synchronized, is_registered)? {
                true => context.retain(context.get_id(token)).map(Some),
                false => Ok(None),
            }
        })?;
        if let Some(token) = retained {
            release_after(context, deliver(context, token, notification), &[token])?;
        }
    }
    Ok(())
}

fn deliver(context: &Context, token: Id, notification: Id) -> Run {
    let Recipient { observer, selector, block, queue } =
        context.read(token, Immutable, Recipient::clone)?;
    if block.is_nil() {
        let observer = context.load_weak_retained(observer)?;
        return release_after(
            context,
            context.send_selector(observer, selector, notification),
            &[observer],
        );
    }
    if queue.is_nil()
        || queue
            == context.send(context.get_library_class("NSOperationQueue"), "currentQueue", ())?
    {
        return context.call_block(block, notification);
    }
    // The poster holds both until the operation has finished.
    let job = context.create_block(&[], &[block.0, notification.0], |context, job| {
        context.call_block(Id(job.words[0]), Id(job.words[1]))
    })?;
    let operation: Id = context.send(context.get_library_class("NSBlockOperation"), "new", ())?;
    context.send::<()>(operation, "addExecutionBlock:", job)?;
    context.send::<()>(queue, "addOperation:", operation)?;
    release_after(context, context.send(operation, "waitUntilFinished", ()), &[job, operation])
}
