//! A rational-speech-acts game (Frank and Goodman, 2012). The speaker says "blue": which object is
//! meant? Either blue one could be, but for the circle a speaker had a better word.

use ppl_infer::prelude::*;

type Text = &'static str;

const OBJECTS: [Text; 3] = ["blue square", "blue circle", "green square"];
const WORDS: [Text; 4] = ["blue", "green", "square", "circle"];

fn literal_listener(cx: &mut Context, word: Text) -> Result<Text, Halt> {
    let object = *cx.choose(&OBJECTS)?;
    cx.condition(object.contains(word))?;
    Ok(object)
}

/// What a literal listener makes of each word is worked out once, whichever object is meant.
type Heard = Cache<Text, Text>;

fn speaker(cx: &mut Context, heard: &Heard, object: Text) -> Result<Text, Halt> {
    let word = *cx.choose(&WORDS)?;
    cx.observe(heard.infer(word, &|cx| literal_listener(cx, word), "enumerate")?, object)?;
    Ok(word)
}

fn pragmatic_listener(cx: &mut Context, heard: &Heard, word: Text) -> Result<Text, Halt> {
    let object = *cx.choose(&OBJECTS)?;
    cx.observe(infer(&|cx| speaker(cx, heard, object), "enumerate")?, word)?;
    Ok(object)
}

fn main() -> Result<(), ppl_infer::Error> {
    let (literal, _) = enumerate(&|cx| literal_listener(cx, "blue"), "enumerate")?;
    let heard = Cache::new();
    let (pragmatic, _) = enumerate(&|cx| pragmatic_listener(cx, &heard, "blue"), "enumerate")?;
    println!("A literal listener hears \"blue\":\n{literal}\n");
    println!("A listener who thinks about the speaker:\n{pragmatic}");
    Ok(())
}
