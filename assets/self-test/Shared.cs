// What the self-test's WinForms and WPF programs share. Windows PowerShell compiles them, so they are C# 5.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;

static class Json {
  public static string Of(object value) {
    if (value == null) return "null";
    if (value is bool) return (bool)value ? "true" : "false";
    if (value is int) return value.ToString();
    var fields = value as Dictionary<string, object>;
    if (fields != null) return "{" + string.Join(",", fields.Select(field => Of(field.Key) + ":" + Of(field.Value))) + "}";
    var items = value as List<object>;
    if (items != null) return "[" + string.Join(",", items.Select(Of)) + "]";
    var text = value.ToString().Replace("\r\n", "\n");
    return "\"" + Regex.Replace(text, "[^ -~]|[\"\\\\]", unit => "\\u" + ((int)unit.Value[0]).ToString("x4")) + "\"";
  }

  public static Dictionary<string, object> Point(double x, double y) {
    return new Dictionary<string, object> { { "x", (int)x }, { "y", (int)y } };
  }
}

/// The order form's account of itself, which it writes to a file after each change.
class Order {
  public const string Password = "canary-7f3a-secret";
  public static readonly string[] Sizes = { "Small", "Medium", "Large" };
  public readonly string Title;
  public readonly string[] Products;
  readonly string file;
  readonly List<object> orders = new List<object>(), commands = new List<object>();
  readonly Dictionary<string, object> state;

  public Order(string[] arguments) {
    Func<string, string, string> option = (name, usual) => arguments.SkipWhile(one => one != name).Skip(1).FirstOrDefault() ?? usual;
    file = option("--state", null);
    Title = option("--title", "Order Form");
    Products = Enumerable.Range(1, int.Parse(option("--rows", "200"))).Select(row => "Item " + row).ToArray();
    state = new Dictionary<string, object> {
      { "customer", "" }, { "quantity", "1" }, { "notes", "" }, { "status", "Ready" }, { "passwordLength", Password.Length },
      { "giftWrap", false }, { "shipping", "Standard" }, { "size", "Small" }, { "discount", 0 }, { "product", "" },
      { "orders", orders }, { "coupon", true }, { "dialogOpen", false }, { "commands", commands },
    };
  }

  public void Set(string name, object value) {
    state[name] = value;
    Save();
  }

  public void Record(string command) {
    commands.Add(command);
    Save();
  }

  /// Gives the new status.
  public string Submit() {
    orders.Add(new Dictionary<string, object> { { "customer", state["customer"] }, { "quantity", state["quantity"] } });
    state["status"] = "Submitted " + orders.Count;
    Record("Submit");
    return (string)state["status"];
  }

  /// The file may be open for reading, or held by a virus scanner.
  public void Save() {
    for (var tries = 0; ; tries++) {
      try {
        File.WriteAllText(file, Json.Of(state));
        return;
      } catch (IOException) {
        if (tries == 100) throw;
        Thread.Sleep(10);
      }
    }
  }
}

/// Shows one scene at a time, keeps a model apart from its controls, and answers each line on its standard input.
abstract class Twin {
  readonly Dictionary<string, object> model = new Dictionary<string, object>();
  int clicks;

  protected abstract void Show(string scene);
  protected abstract object Place(string part);
  protected abstract void OnOwnThread(Action work);

  protected void Hear(string way, object value) { model[way] = value; }
  protected void HearClick() { Hear("clicked", ++clicks); }

  protected static string[] RowsOf(string scene) {
    if (scene == "dropdown") return new[] { "Small", "Medium", "Large", "STL Mesh (*.stl *.ast)" };
    if (scene == "list") return new[] { "Cook", "Mate", "Pilot", "Purser" };
    return Enumerable.Range(1, 60).Select(row => "Port " + row).ToArray();
  }

  protected void Listen() {
    new Thread(() => {
      var questions = new StreamReader(Console.OpenStandardInput());
      var answers = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false)) { AutoFlush = true };
      for (string line; (line = questions.ReadLine()) != null;) {
        var question = Regex.Match(line, "\"(show|place)\":\"([^\"]*)\"");
        string answer = null;
        OnOwnThread(() => answer = Json.Of(Answer(question.Groups[1].Value, question.Groups[2].Value)));
        answers.WriteLine(answer);
      }
      Environment.Exit(0);
    }) { IsBackground = true }.Start();
  }

  object Answer(string kind, string subject) {
    if (kind == "place") return Place(subject);
    if (kind != "show") return model;
    Show(subject);
    model.Clear();
    clicks = 0;
    return true;
  }
}
